"""The x-vector network (Snyder and others, 2018): time-delay layers, statistics pooling and an affine layer.

The forward pass takes NumPy's arrays or PyTorch's tensors, so training and extraction share it.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from math import prod
from typing import NamedTuple

import numpy as np

from spkrec.errors import SpkrecError, require
from spkrec.numerics.arrays import Array, Entry, spans
from spkrec.numerics.devices import CPU, Device, device_of, to_host
from spkrec.numerics.threads import batched, ordered_map

_VARIANCE_FLOOR = 1e-5
_OUTPUTS_PER_TASK = 1024
_UTTERANCES_PER_PRODUCT = 64


@dataclass(frozen=True)
class Layer:
    """y(t) = [x(s·t), x(s·t + d), ...]·W + b, over `taps` inputs, with the stride s and the dilation d."""

    weights: Array  # (taps × inputs, outputs), float32
    bias: Array
    taps: int = 1
    dilation: int = 1
    stride: int = 1

    @property
    def inputs(self) -> int:
        return len(self.weights) // self.taps

    def apply(self, values: Array) -> Array:
        if self.taps > 1:
            count = values.shape[-2] - (self.taps - 1) * self.dilation
            starts = range(0, self.taps * self.dilation, self.dilation)
            shifted = [values[..., start : start + count : self.stride, :] for start in starts]
            values = device_of(values).xp.concat(shifted, axis=-1)
        outputs: Array = values @ self.weights
        outputs += self.bias
        return outputs


class Passage:
    """What values go through between layers. Training adds batch normalisation, later folded into weights."""

    def enter(self, layer: int, values: Array) -> Array:
        return values

    def rectify(self, values: Array) -> Array:
        return values.clip(min=0)


_PLAIN = Passage()


def moments(outputs: Array) -> Array:
    """From (..., time, P), the means of the values and of their squares: (..., 2P)."""
    means = [outputs.mean(axis=-2), (outputs * outputs).mean(axis=-2)]
    joined: Array = device_of(outputs).xp.concat(means, axis=-1)
    return joined


def check_frames(key: str, frames: Array, size: int) -> None:
    if frames.ndim != 2 or frames.shape[1] != size or not frames.size:
        raise SpkrecError(f"key {key}: its shape is {frames.shape}, not frames of {size} dimensions")


class _Piece(NamedTuple):
    key: str
    frames: Array  # with their context
    outputs: int


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]  # the last one follows the pooling

    @property
    def stride(self) -> int:
        return prod(layer.stride for layer in self.layers)

    @property
    def context(self) -> int:
        """The frames that one output of the time-delay layers sees."""
        frames = 1
        for layer in reversed(self.layers):
            frames = (frames - 1) * layer.stride + (layer.taps - 1) * layer.dilation + 1
        return frames

    @property
    def parameters(self) -> list[Array]:
        return [array for layer in self.layers for array in (layer.weights, layer.bias)]

    def converted(self, convert: Callable[[Array], Array]) -> "Network":
        return Network(
            tuple(
                replace(item, weights=convert(item.weights), bias=convert(item.bias)) for item in self.layers
            )
        )

    def frame_outputs(self, frames: Array, passage: Passage = _PLAIN) -> Array:
        """(..., time, D) to (..., outputs, P), wherever the whole context is there."""
        for index, layer in enumerate(self.layers[:-1]):
            frames = passage.rectify(layer.apply(passage.enter(index, frames)))
        return frames

    def embed(self, pooled: Array, passage: Passage = _PLAIN) -> Array:
        """X-vectors from rows of `moments`, by way of their means and standard deviations."""
        size = pooled.shape[1] // 2
        means = pooled[:, :size]
        deviations = (pooled[:, size:] - means * means).clip(min=_VARIANCE_FLOOR) ** 0.5
        statistics = device_of(pooled).xp.concat([means, deviations], axis=1)
        return self.layers[-1].apply(passage.enter(len(self.layers) - 1, statistics))

    def extract(self, entries: Iterable[Entry], device: Device = CPU) -> Iterator[Entry]:
        """An x-vector for each utterance's frames. Short ones share a pass, and long ones take several."""
        network = self.converted(device.put)

        def pool(batch: list[_Piece]) -> list[tuple[str, int, Array]]:
            starts = np.cumsum([0, *(len(piece.frames) // self.stride for piece in batch)]).tolist()
            with np.errstate(all="ignore"):
                outputs = network.frame_outputs(device.put(np.concatenate([item.frames for item in batch])))
                rows = [
                    moments(outputs[at : at + item.outputs]) for at, item in zip(starts, batch, strict=False)
                ]
            pooled = to_host(device.xp.stack(rows))
            return [(piece.key, piece.outputs, row) for piece, row in zip(batch, pooled, strict=True)]

        batches = batched(
            self._pieces(entries), _OUTPUTS_PER_TASK * self.stride, lambda item: len(item.frames)
        )
        parts = (part for pooled in ordered_map(pool, batches) for part in pooled)
        for batch in batched(_averaged(parts), _UTTERANCES_PER_PRODUCT, lambda _: 1):
            keys, rows = zip(*batch, strict=True)
            yield from zip(keys, self.embed(np.array(rows, np.float32)), strict=True)

    def _pieces(self, entries: Iterable[Entry]) -> Iterator[_Piece]:
        """Whole numbers of strides long, so that they can be joined. The end frames are repeated."""
        stride, context = self.stride, self.context
        for key, frames in entries:
            check_frames(key, frames, self.layers[0].inputs)
            for part in spans(-(-len(frames) // stride), _OUTPUTS_PER_TASK):
                times = np.arange(part.start * stride, (part.stop + (context - 1) // stride) * stride)
                with np.errstate(over="ignore"):
                    taken = frames.take(times - context // 2, axis=0, mode="clip").astype(
                        np.float32, copy=False
                    )
                yield _Piece(key, taken, part.stop - part.start)


def _averaged(parts: Iterable[tuple[str, int, Array]]) -> Iterator[Entry]:
    """Each utterance's moments, from its pieces' sizes and moments."""
    for key, pieces in groupby(parts, lambda part: part[0]):
        _, counts, rows = zip(*pieces, strict=True)
        require(
            np.isfinite(rows).all(), f"key {key}: its values overflow the network, so cannot be real data"
        )
        yield key, np.array(counts) @ np.array(rows, np.float64) / sum(counts)
