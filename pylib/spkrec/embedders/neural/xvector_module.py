"""The x-vector network while it trains, with an additive-margin softmax. This needs PyTorch."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from spkrec.embedders.neural.trainer import Objective, Progress, has_bfloat16, warm_up_and_cosine
from spkrec.embedders.neural.xvector import VARIANCE_FLOOR, Layer, Network
from spkrec.embedders.neural.xvector_settings import XvectorSettings, random_start
from spkrec.numerics.devices import to_host

_MARGIN_SHARE = 0.3
_NORM_MOMENTUM = 0.05
_DECAYS = (0.9, 0.99)


class TimeDelayLayer(nn.Module):
    """Batch normalisation, and then `Layer`'s product, on (..., time, inputs).

    In bfloat16 on a CPU, a step takes 1.5 times as long with `nn.Conv1d` as with spliced frames.
    """

    def __init__(self, start: Layer) -> None:
        super().__init__()
        self._start = start
        self.norm = nn.BatchNorm1d(start.inputs, affine=False)
        self.linear = nn.Linear(*start.weights.shape)
        self.linear.load_state_dict(
            {"weight": torch.tensor(start.weights.T), "bias": torch.tensor(start.bias)}
        )

    def forward(self, values: Tensor, mask: Tensor | None = None) -> Tensor:
        values = self.norm(values.flatten(0, -2)).view(values.shape)
        if mask is not None:
            values = values * mask
        taps, dilation, stride = self._start.taps, self._start.dilation, self._start.stride
        if taps > 1:
            count = values.shape[-2] - (taps - 1) * dilation
            starts = range(0, taps * dilation, dilation)
            values = torch.cat([values[:, start : start + count : stride] for start in starts], dim=-1)
        outputs: Tensor = self.linear(values)
        return outputs

    def folded(self) -> Layer:
        """With its normalisation folded in: ((x − μ)/σ)·W + b = x·(W/σ) + b − μ·(W/σ)."""
        means, variances = (
            np.tile(to_host(running).astype(np.float64), self._start.taps)
            for running in (self.norm.running_mean, self.norm.running_var)
        )
        weights = to_host(self.linear.weight).T / np.sqrt(variances + self.norm.eps)[:, None]
        bias = to_host(self.linear.bias) - means @ weights
        return replace(self._start, weights=weights.astype(np.float32), bias=bias.astype(np.float32))


class XvectorModule(nn.Module):
    def __init__(
        self, dimension: int, speakers: int, settings: XvectorSettings, device: torch.device
    ) -> None:
        super().__init__()
        self._settings = settings
        self.uses_bfloat16 = settings.bfloat16 and has_bfloat16(device)
        network, centres = random_start(dimension, speakers, settings)
        self._layers = [TimeDelayLayer(layer) for layer in network.layers]
        self.layers = nn.ModuleList(self._layers)
        self.centres = nn.Parameter(torch.tensor(centres))  # the softmax's direction for each speaker
        self.to(device)

    def forward(self, chunks: Tensor, mask: Tensor | None = None) -> Tensor:
        """X-vectors of (count, time, D). The mask hides cells of the normalised features."""
        first, *later, affine = self._layers
        with torch.autocast(chunks.device.type, torch.bfloat16, self.uses_bfloat16):
            outputs = first(chunks, mask).relu_()
            for layer in later:
                outputs = layer(outputs).relu_()
        outputs = outputs.float()
        means = outputs.mean(dim=1)
        variances = (outputs * outputs).mean(dim=1) - means * means
        vectors: Tensor = affine(torch.cat([means, variances.clip(min=VARIANCE_FLOOR).sqrt()], dim=1))
        return vectors

    def loss(
        self, progress: Progress, chunks: Tensor, speakers: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """−log softmax(s·(cosines − m·[right speaker])), and the accuracy. Validation has no margin."""
        for layer in self._layers:  # a plain mean at first, so that a short training forgets the start
            layer.norm.momentum = max(_NORM_MOMENTUM, 1 / progress.step)
        margin = self._settings.margin * min(1, progress.share / _MARGIN_SHARE) if self.training else 0
        cosines = functional.normalize(self(chunks, mask)) @ functional.normalize(self.centres).T
        logits = self._settings.scale * (cosines - margin * functional.one_hot(speakers, len(self.centres)))
        return functional.cross_entropy(logits, speakers), (cosines.argmax(1) == speakers).float().mean()

    def objectives(self) -> list[Objective]:
        settings = self._settings
        optimiser = torch.optim.AdamW(
            self.parameters(), settings.learning_rate, _DECAYS, weight_decay=settings.weight_decay, fused=True
        )
        return [Objective(self.loss, optimiser, warm_up_and_cosine)]

    def folded(self) -> Network:
        return Network(tuple(layer.folded() for layer in self._layers))
