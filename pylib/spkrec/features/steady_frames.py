"""Finding beeps. A neural detector that has just heard speech goes on calling a tone speech for a while."""

import numpy as np

from spkrec.numerics.arrays import Array

# Mains hum may lie under speech, so the lowest tenth of the bands is not heard.
_HUM_SHARE = 0.1
_LAG_FRAMES, _LEAST_FRAMES = 3, 8
_MOST_CHANGE = 0.12
# Frames overlap, so this many on each side hold a part of the tone.
_EDGE_FRAMES = 3


def steady_frames(log_banks: Array) -> Array:
    """Which frames lie in a tenth of a second over which the spectrum hardly changes, as no voice's does."""
    if len(log_banks) < _LAG_FRAMES + _LEAST_FRAMES:
        return np.zeros(len(log_banks), bool)
    power = np.exp(log_banks[:, round(_HUM_SHARE * log_banks.shape[1]) :])
    before, after = power[:-_LAG_FRAMES], power[_LAG_FRAMES:]
    is_still = np.abs(after - before).sum(axis=1) < _MOST_CHANGE * before.sum(axis=1)
    starts = np.convolve(is_still, np.ones(_LEAST_FRAMES), "valid") == _LEAST_FRAMES
    covered = np.convolve(starts, np.ones(_LEAST_FRAMES + _LAG_FRAMES + 2 * _EDGE_FRAMES))
    is_steady: Array = covered[_EDGE_FRAMES:-_EDGE_FRAMES] > 0
    return is_steady
