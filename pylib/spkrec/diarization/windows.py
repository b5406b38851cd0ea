"""Regions of speech, and the short windows that are embedded. Both are rows of (start, end) in seconds."""

import numpy as np

from spkrec.features.network_front_end import speech_steps
from spkrec.features.speech_detector import STEP_SECONDS
from spkrec.numerics.arrays import Array

WINDOW_SECONDS, HOP_SECONDS = 1.0, 0.33
_SHORTEST_REGION = 0.15
_SHORTEST_PAUSE = 0.15
# A musical note can pass for speech, but briefly and doubtfully. A region needs this many likely steps, and a
# recording whose regions are sparse needs this many certain ones.
_LEAST_STEPS, _CERTAIN, _SPARSE = 4, 0.95, 0.1
# A region that is little longer than a window is taken whole.
_LONGEST_WINDOW = 1.2 * WINDOW_SECONDS


def runs(mask: Array) -> Array:
    """The first index and the end of each run of true values: (runs, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def joined(spans: Array, shortest_gap: float) -> Array:
    """Spans in order of their starts, with those that overlap or lie nearer than the gap made one."""
    if not len(spans):
        return spans
    reached = np.maximum.accumulate(spans[:, 1])
    is_apart = spans[1:, 0] - reached[:-1] >= shortest_gap
    return np.column_stack([spans[np.r_[True, is_apart], 0], reached[np.r_[is_apart, True]]])


def given_regions(spans: Array, duration: float) -> Array:
    """From spans of speech in any order, for a recording of `duration` seconds."""
    regions = joined(spans[spans[:, 0].argsort()].clip(0, duration), _SHORTEST_PAUSE)
    long_enough: Array = regions[regions[:, 1] - regions[:, 0] >= _SHORTEST_REGION]
    return long_enough


def speech_regions(probabilities: Array, duration: float) -> Array:
    """From the speech detector's probabilities."""
    is_speech = speech_steps(probabilities, _LEAST_STEPS)
    if (probabilities > _CERTAIN).sum() < _LEAST_STEPS and is_speech.sum() < _SPARSE * len(is_speech):
        return np.empty((0, 2))
    return given_regions(runs(is_speech) * STEP_SECONDS, duration)


def sliding_windows(regions: Array) -> Array:
    """Evenly spaced windows that cover each region and never leave it, on whole hundredths of a second."""
    windows = []
    for start, end in np.floor(regions * 100 + 1e-6) / 100:
        if end - start <= _LONGEST_WINDOW:
            windows.append((start, end))
            continue
        hops = max(1, round((end - start - WINDOW_SECONDS) / HOP_SECONDS))
        starts = np.linspace(start, end - WINDOW_SECONDS, hops + 1).round(2)
        windows += zip(starts, starts + WINDOW_SECONDS, strict=True)
    return np.reshape(windows, (-1, 2)).round(2)


def own_seconds(windows: Array) -> Array:
    """Each window's share of the speech: what two neighbours both cover is halved between them."""
    starts, ends = windows.T
    shared = (np.minimum(ends[:-1], ends[1:]) - starts[1:]).clip(0) / 2
    seconds: Array = ends - starts - np.r_[0, shared] - np.r_[shared, 0]
    return seconds.clip(0.01)
