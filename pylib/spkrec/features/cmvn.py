"""Mean and variance normalisation, over an utterance or a sliding window, and feature warping."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spkrec.numerics.arrays import Array, spans
from spkrec.settings import Settings, setting

_VARIANCE_FLOOR = 1e-10
_BLOCK_FRAMES = 4096


@dataclass(frozen=True)
class CmvnSettings(Settings):
    cmn: str = setting(
        "sliding",
        "where to take the mean; warp makes each column's values in the sliding window normal instead",
        choices=("none", "utterance", "sliding", "warp"),
    )
    cmn_share: float = setting(1.0, "how much of that mean to subtract", low=0, high=1)
    norm_vars: bool = setting(False, "also divide by the standard deviation")
    cmn_window: int = setting(600, "frames in the sliding window", low=1, high=10**9)
    center: bool = setting(False, "centre the window on the frame, rather than end it there")
    min_cmn_window: int = setting(100, "least frames in a window that is not centred", low=1, high=10**9)

    def takes_whole_mean(self, count: int) -> bool:
        return self.cmn == "utterance" or (self.cmn == "sliding" and self.center and count <= self.cmn_window)


def _windows(times: Array, count: int, settings: CmvnSettings) -> tuple[Array, Array]:
    """Kaldi's windows, which slide inwards at the ends rather than shrink."""
    if settings.center:
        start = (times - settings.cmn_window // 2).clip(0)
        end = start + settings.cmn_window
    else:
        start = (times - settings.cmn_window).clip(0)
        end = (times + 1).clip(settings.min_cmn_window)
    return (start - (end - count).clip(0)).clip(0), end.clip(max=count)


def _window_means(values: Array, start: Array, end: Array) -> Array:
    running = np.zeros((len(values) + 1, values.shape[1]))
    np.cumsum(values, axis=0, dtype=np.float64, out=running[1:])
    means: Array = running.take(end, axis=0)
    means -= running.take(start, axis=0)
    means /= (end - start)[:, None]
    return means


def normalise_by(frames: Array, mean: Array, variance: Array | None, settings: CmvnSettings) -> Array:
    centred: Array = frames - (settings.cmn_share * mean).astype(np.float32)
    if variance is not None:
        centred /= np.sqrt(variance.clip(_VARIANCE_FLOOR))
    return centred


def _twice_ranks(columns: Array) -> Array:
    """For (D, frames): twice the number of a row's values below each, plus the number equal to it."""
    order, count = columns.argsort(), columns.shape[1]
    rises = np.diff(np.take_along_axis(columns, order, 1), prepend=-np.inf, append=np.inf) > 0
    below = np.maximum.accumulate(np.where(rises[:, :-1], np.arange(count), 0), axis=1)
    above = np.maximum.accumulate(np.where(rises[:, :0:-1], np.arange(count), 0), axis=1)[:, ::-1]
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, below + count - above, 1)
    return ranks


def warp(frames: Array, settings: CmvnSettings) -> Array:
    """Φ⁻¹((rank − ½)/N) in each window of N values (Pelecanos and Sridharan, 2001). Ties share a rank."""
    from scipy.special import ndtri

    count, columns = len(frames), np.ascontiguousarray(frames.T)
    start, end = _windows(np.arange(count), count, settings)
    shares = np.empty(frames.shape, np.float32)
    # Near the ends, and all through a short utterance, many frames share one window and so one sort.
    for first, stop in pairwise([*np.flatnonzero(np.diff(start + end, prepend=-1)), count]):
        window = columns[:, start[first] : end[first]]
        if stop - first > 1:
            ranks = _twice_ranks(window)[:, first - start[first] : stop - start[first]].T
        else:
            own = columns[:, first:stop]
            ranks = np.add(window < own, window <= own, dtype=np.uint8).sum(axis=1, dtype=np.uint32)
        shares[first:stop] = ranks / (2 * window.shape[1])
    warped: Array = ndtri(shares, out=shares)
    return warped


def normalise(frames: Array, settings: CmvnSettings) -> Array:
    count = len(frames)
    if settings.cmn == "none" or not count:
        return frames
    if settings.cmn == "warp":
        return warp(frames, settings)
    if settings.takes_whole_mean(count):
        variance = frames.var(axis=0, dtype=np.float64) if settings.norm_vars else None
        return normalise_by(frames, np.ones(count) @ frames / count, variance, settings)
    result = np.empty(frames.shape, np.float32)
    for block in spans(count, max(_BLOCK_FRAMES, settings.cmn_window)):
        start, end = _windows(np.arange(block.start, block.stop), count, settings)
        first = start.min()
        nearby, start, end = frames[first : end.max()], start - first, end - first
        means = _window_means(nearby, start, end)
        np.subtract(frames[block], settings.cmn_share * means.astype(np.float32), out=result[block])
        if settings.norm_vars:
            squares = _window_means(np.square(nearby, dtype=np.float64), start, end)
            result[block] /= np.sqrt((squares - means**2).clip(_VARIANCE_FLOOR))
    return result
