"""Regression coefficients over time, as Kaldi defines them: the first and last frames repeat."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from spkrec.arrays import Array, spans
from spkrec.settings import Settings, setting

_BLOCK_FRAMES = 512


@dataclass(frozen=True)
class DeltaSettings(Settings):
    delta_order: int = setting(2, "orders of deltas to append", low=0, high=8)
    delta_window: int = setting(2, "frames on each side of a regression", low=1, high=100)


@cache
def _kernels(settings: DeltaSettings) -> Array:
    """One row of taps per order, from 0."""
    window = settings.delta_window
    slope = np.arange(-window, window + 1.0)
    taps, rows = np.ones(1), []
    for order in range(settings.delta_order + 1):
        rows.append(np.pad(taps, (settings.delta_order - order) * window))
        taps = np.convolve(taps, slope / (slope @ slope))
    return np.array(rows, np.float32)


def add_deltas(frames: Array, settings: DeltaSettings) -> Array:
    if not settings.delta_order:
        return frames
    kernels = _kernels(settings)
    (count, size), (orders, taps) = frames.shape, kernels.shape
    offsets = np.arange(taps)[:, None] - taps // 2
    result = np.empty((count, orders, size), np.float32)
    for block in spans(count, _BLOCK_FRAMES):
        shifted = frames.take(offsets + np.arange(block.start, block.stop), axis=0, mode="clip")
        result[block] = (kernels @ shifted.reshape(taps, -1)).reshape(orders, -1, size).transpose(1, 0, 2)
    return result.reshape(count, orders * size)
