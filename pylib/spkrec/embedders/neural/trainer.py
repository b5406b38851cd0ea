"""Gradient descent on any `torch.nn.Module`, in steps that can be stored and resumed. This needs PyTorch.

A network brings its own objectives: each is a loss, an optimiser and a schedule. Most have one, and an
adversarial network has one for each side.
"""

from collections.abc import Callable, Iterable, Sequence
from math import cos, pi
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from spkrec.embedders.neural.training_state import TrainingState
from spkrec.errors import require
from spkrec.limits import named
from spkrec.numerics.arrays import Array
from spkrec.numerics.devices import to_host

Batch = Sequence[Array]  # whatever the network's losses take, such as inputs and labels
_WARM_UP_SHARE = 0.05


class Progress(NamedTuple):
    step: int  # from 1
    steps: int

    @property
    def share(self) -> float:
        """Between 0 and 1, and never either, so that no schedule wastes a step at a rate of zero."""
        return self.step / (self.steps + 1)


class Objective(NamedTuple):
    loss: Callable[..., tuple[Tensor, Tensor]]  # (progress, *batch) to the loss and the accuracy
    optimiser: torch.optim.Optimizer  # of the parameters that this loss trains
    schedule: Callable[[Progress], float] = lambda progress: 1.0  # scales the optimiser's learning rate
    repeats: int = 1  # descents on each batch


class Fit(NamedTuple):
    loss: float
    accuracy: float


def warm_up_and_cosine(progress: Progress) -> float:
    return min(progress.share / _WARM_UP_SHARE, (1 + cos(pi * progress.share)) / 2)


def classify(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """The cross-entropy and the accuracy."""
    return nn.functional.cross_entropy(logits, labels), (logits.argmax(1) == labels).float().mean()


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in it. PyTorch would otherwise emulate it, slowly."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return torch.cpu._is_avx512_bf16_supported()


def _mean(fits: list[tuple[Tensor, Tensor]]) -> Fit:
    """The one place where the host waits for a GPU."""
    return Fit(*(torch.stack(values).mean().item() for values in zip(*fits, strict=True)))


class NetworkTrainer:
    """A module on its way to `steps` steps. A step serves each objective in turn; the first is reported."""

    def __init__(self, module: nn.Module, objectives: Sequence[Objective], steps: int) -> None:
        self._module, self._objectives = module, objectives
        self._device = next(module.parameters()).device
        self.progress = Progress(0, steps)

    def _put(self, batch: Batch) -> list[Tensor]:
        return [torch.as_tensor(array, device=self._device) for array in batch]

    def train(self, batches: Iterable[Batch], seed: int) -> Fit:
        """A step for each batch. The seed is for the module's own draws, such as dropout's."""
        torch.manual_seed(seed)
        self._module.train()
        descents = [objective for objective in self._objectives for _ in range(objective.repeats)]
        fits = []
        for batch in map(self._put, batches):
            self.progress = Progress(self.progress.step + 1, self.progress.steps)
            each = [self._descend(objective, batch) for objective in descents]
            fits.append(each[0])
        fit = _mean(fits)
        advice = f"lower {named('learning_rate')}"
        require(np.isfinite(fit.loss), f"training diverged by step {self.progress.step}; {advice}")
        return fit

    def _descend(self, objective: Objective, batch: list[Tensor]) -> tuple[Tensor, Tensor]:
        optimiser = objective.optimiser
        for group in optimiser.param_groups:
            group["lr"] = optimiser.defaults["lr"] * objective.schedule(self.progress)
        optimiser.zero_grad()
        loss, accuracy = objective.loss(self.progress, *batch)
        torch.autograd.backward(loss)
        optimiser.step()
        return loss.detach(), accuracy

    @torch.no_grad()
    def validate(self, batches: Iterable[Batch]) -> Fit:
        """The first objective, with the module in evaluation mode."""
        self._module.eval()
        return _mean([self._objectives[0].loss(self.progress, *self._put(batch)) for batch in batches])

    def state(self) -> TrainingState:
        """As plain arrays, since PyTorch's own files are pickles."""
        tensors = {f"module/{name}": tensor for name, tensor in self._module.state_dict().items()}
        for number, objective in enumerate(self._objectives):
            for parameter, moments in objective.optimiser.state_dict()["state"].items():
                tensors |= {f"{number}/{parameter}/{name}": tensor for name, tensor in moments.items()}
        # A model file holds no scalars, so every array gains an axis.
        arrays = tuple(to_host(tensor)[None].copy() for tensor in tensors.values())
        return TrainingState(tuple(tensors), arrays, self.progress.step)

    def restore(self, state: TrainingState) -> None:
        weights, optimisers = {}, [objective.optimiser.state_dict() for objective in self._objectives]
        for key, array in zip(state.names, state.arrays, strict=True):
            owner, _, name = key.partition("/")
            if owner == "module":
                weights[name] = torch.tensor(array[0])
            else:
                parameter, _, moment = name.partition("/")
                optimisers[int(owner)]["state"].setdefault(int(parameter), {})[moment] = torch.tensor(
                    array[0]
                )
        self._module.load_state_dict(weights)
        for objective, stored in zip(self._objectives, optimisers, strict=True):
            objective.optimiser.load_state_dict(stored)
        self.progress = Progress(state.step, self.progress.steps)
