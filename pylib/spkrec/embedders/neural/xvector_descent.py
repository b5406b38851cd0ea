"""Gradient descent on an x-vector network, with an additive-margin softmax. This module needs PyTorch."""

from collections.abc import Iterable
from math import cos, pi
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from spkrec.embedders.neural.xvector import Passage, moments
from spkrec.embedders.neural.xvector_training import NORM_EPSILON, Training, XvectorSettings
from spkrec.errors import require
from spkrec.numerics.arrays import Array
from spkrec.numerics.devices import to_host

Batch = tuple[Array, Array]  # chunks (count, time, D), and their speakers' numbers

_WARM_UP_SHARE = 0.05
_MARGIN_SHARE = 0.3
_NORM_MOMENTUM = 0.05
_DECAYS = (0.9, 0.99)


class Fit(NamedTuple):
    loss: float
    accuracy: float


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in it. PyTorch would otherwise emulate it, slowly."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return torch.cpu._is_avx512_bf16_supported()


def _kept(count: int, size: int, share: float, random: np.random.Generator) -> Array:
    """Rows of ones, each with one run of zeros over at most `share` of it."""
    lengths = random.integers(int(share * size) + 1, size=(count, 1))
    offsets = np.arange(size) - random.integers(size - lengths + 1)
    kept: Array = (offsets < 0) | (offsets >= lengths)
    return kept.astype(np.float32)


class _Normalising(Passage):
    """Batch normalisation of every layer's input, and masks on the features."""

    def __init__(self, running: list[Any], momentum: float | None, masks: Iterable[Any] = ()) -> None:
        self._running, self._momentum, self._masks = running, momentum, masks

    def enter(self, layer: int, values: Any) -> Any:
        means, variances = self._running[layer]
        learning = self._momentum is not None
        rows = values.flatten(0, -2)
        rows = functional.batch_norm(
            rows, means, variances, None, None, learning, self._momentum or 0, NORM_EPSILON
        )
        values = rows.view(values.shape)
        for mask in self._masks if layer == 0 else ():
            values *= mask
        return values

    def rectify(self, values: Any) -> Any:
        return values.relu()  # its gradient is far quicker than clip's


class Descent:
    """A training state on a device, on its way to `steps` steps."""

    def __init__(self, state: Training, settings: XvectorSettings, steps: int, device: torch.device) -> None:
        self._settings, self._steps, self._device = settings, steps, device
        self.bfloat16 = settings.bfloat16 and has_bfloat16(device)
        self.step = state.step
        self._network = state.network.converted(self._put)
        self._centres = self._put(state.centres)
        self._input_moments = list(map(self._put, state.input_moments))
        self._gradient_moments = list(map(self._put, state.gradient_moments))
        self._parameters: list[Any] = [*self._network.parameters, self._centres]
        for parameter in self._parameters:
            parameter.requires_grad_()

    def _put(self, array: Array) -> Any:
        return torch.tensor(array, device=self._device)

    def state(self) -> Training:
        def take(tensor: Any) -> Array:
            return to_host(tensor).copy()

        inputs, gradients = (
            tuple(map(take, group)) for group in (self._input_moments, self._gradient_moments)
        )
        return Training(self._network.converted(take), take(self._centres), inputs, gradients, self.step)

    def _fit(self, batch: Batch, passage: Passage, margin: float) -> tuple[Any, Any]:
        """The loss, −log softmax(s·(cosines − m·[right speaker])), and the accuracy."""
        chunks, speakers = map(self._put, batch)
        with torch.autocast(self._device.type, torch.bfloat16, self.bfloat16):
            outputs: Any = self._network.frame_outputs(chunks, passage)
        vectors: Any = self._network.embed(moments(outputs.float()), passage)
        cosines = functional.normalize(vectors) @ functional.normalize(self._centres).T
        logits = self._settings.scale * (cosines - margin * functional.one_hot(speakers, len(self._centres)))
        return functional.cross_entropy(logits, speakers), (cosines.argmax(1) == speakers).float().mean()

    def learn(self, batches: Iterable[Batch], random: np.random.Generator) -> Fit:
        settings, fits = self._settings, []
        for batch in batches:
            self.step += 1
            count, frames, columns = batch[0].shape
            masks = [self._put(_kept(count, size, settings.mask, random)) for size in (frames, columns)]
            momentum = max(_NORM_MOMENTUM, 1 / self.step)
            passage = _Normalising(self._input_moments, momentum, (masks[0][:, :, None], masks[1][:, None]))
            done = self.step / (self._steps + 1)
            loss, accuracy = self._fit(batch, passage, settings.margin * min(1, done / _MARGIN_SHARE))
            rate = settings.learning_rate * min(done / _WARM_UP_SHARE, (1 + cos(pi * done)) / 2)
            self._update(torch.autograd.grad(loss, self._parameters), rate)
            fits.append((loss.detach(), accuracy))
        fit = Fit(*torch.tensor(fits).mean(0).tolist())
        require(np.isfinite(fit.loss), f"training diverged by step {self.step}; lower --learning-rate")
        return fit

    @torch.no_grad()
    def validate(self, batches: Iterable[Batch]) -> Fit:
        """With the running normalisation, and no margin or masks."""
        passage = _Normalising(self._input_moments, None)
        return Fit(*torch.tensor([self._fit(batch, passage, 0) for batch in batches]).mean(0).tolist())

    @torch.no_grad()
    def _update(self, gradients: Iterable[Any], rate: float) -> None:
        """AdamW. PyTorch's own takes seconds to import, and keeps its state where only a pickle would."""
        first, second = (1 - decay**self.step for decay in _DECAYS)
        for parameter, gradient, (mean, square) in zip(
            self._parameters, gradients, self._gradient_moments, strict=True
        ):
            mean.lerp_(gradient, 1 - _DECAYS[0])
            square.lerp_(gradient * gradient, 1 - _DECAYS[1])
            parameter.mul_(1 - rate * self._settings.weight_decay)
            parameter.addcdiv_(mean, (square / second).sqrt_().add_(1e-8), value=-rate / first)
