"""The shape of every trainer that passes over a corpus: start, accumulate, add, update."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Any, Protocol, TypeVar

from spkrec.numerics.arrays import Array, Entry
from spkrec.numerics.devices import CPU, Device

State = TypeVar("State")
Sums = TypeVar("Sums")


class Trainer(Protocol[State, Sums]):
    """One process loops over these in memory; a cluster runs `blocks` and `accumulate` as jobs.

    States and sums are dataclasses that a model file can hold. Only `start` sees the settings, so a state
    carries all that the rest needs.
    """

    def blocks(self, state: State, entries: Iterable[Entry]) -> Iterator[Array]:
        """The data, checked and in the form that `accumulate` takes. The same in every iteration."""

    def accumulate(self, state: State, blocks: Iterable[Array]) -> Sums: ...

    def update(self, state: State, sums: Sums) -> State: ...

    def objective(self, sums: Sums) -> float:
        """What EM raises, per frame, for the state that gave these sums."""


@dataclass(frozen=True)
class OnDevice:
    """Base of trainers. States and blocks are on the host, but large sums stay on the device for `update`."""

    device: Device = CPU


Sampler = Callable[[int], Iterable[Entry]]


@dataclass(frozen=True)
class Checkpoint:
    state: Any
    iteration: int
    objective: float | None
    converged: bool


def add_sums(parts: Iterable[Sums]) -> Sums:
    """Add dataclasses field by field, in float64 and in order."""
    remaining = iter(parts)
    first: Any = next(remaining)
    totals = {item.name: getattr(first, item.name) * 1 for item in fields(first)}
    first = replace(first, **totals)
    for part in remaining:
        for name in totals:
            totals[name] += getattr(part, name)
    total: Sums = replace(first, **totals)
    return total
