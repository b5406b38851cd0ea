"""Regression coefficients over time, as Kaldi defines them: the first and last frames repeat."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from spkrec.numerics.arrays import Array, spans
from spkrec.settings import Settings, setting

_RUN_FRAMES = 16
_BLOCK_RUNS = 256


@dataclass(frozen=True)
class DeltaSettings(Settings):
    delta_order: int = setting(2, "orders of deltas to append", low=0, high=8)
    delta_window: int = setting(2, "frames on each side of a regression", low=1, high=100)


@cache
def _band_matrix(settings: DeltaSettings) -> Array:
    """Maps a run of frames with its context to the run's rows of every order, already interleaved."""
    window, orders = settings.delta_window, settings.delta_order + 1
    context = window * settings.delta_order
    slope = np.arange(-window, window + 1.0)
    band = np.zeros((_RUN_FRAMES, orders, _RUN_FRAMES + 2 * context), np.float32)
    taps = np.ones(1)
    for order in range(orders):
        for frame in range(_RUN_FRAMES):
            band[frame, order, frame + context - order * window :][: len(taps)] = taps
        taps = np.convolve(taps, slope / (slope @ slope))
    return band.reshape(_RUN_FRAMES * orders, -1)


def add_deltas(frames: Array, settings: DeltaSettings) -> Array:
    if not settings.delta_order:
        return frames
    band, (count, size) = _band_matrix(settings), frames.shape
    offsets = np.arange(band.shape[1]) - settings.delta_window * settings.delta_order
    starts = np.arange(0, count, _RUN_FRAMES)[:, None]
    result = np.empty((len(starts), len(band), size), np.float32)
    for block in spans(len(starts), _BLOCK_RUNS):
        np.matmul(band, frames.take(starts[block] + offsets, axis=0, mode="clip"), out=result[block])
    return result.reshape(-1, (settings.delta_order + 1) * size)[:count]
