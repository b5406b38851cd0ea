"""A network's training so far, in a form that a checkpoint can hold and that needs no PyTorch."""

from dataclasses import dataclass

from spkrec.numerics.arrays import Array


@dataclass(frozen=True)
class TrainingState:
    names: tuple[str, ...]
    arrays: tuple[Array, ...]  # the module's weights and buffers, and its optimisers' moments
    step: int
