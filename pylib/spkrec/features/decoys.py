"""Decoys: a recording with its voice changed, and its words, room and line kept.

A decoy is a stranger who shares all else with the test, so it shows how much of a match is not the voice.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spkrec.numerics.arrays import Array

# Another speed changes the voice most, but moves a line's edges too. Other formants leave the channel be.
_SPEEDS, _FORMANT_SCALES = (0.8, 1.25), (0.7, 1.42)
_HOP_SECONDS, _OVERLAP = 0.008, 4
# In bins of 31 Hz: wide enough to hide the pitch's harmonics.
_ENVELOPE_BINS = 4
# Bands 40 dB under those from 500 to 3,000 Hz hold nothing.
_SPEECH_BINS, _EMPTY_SHARE = slice(16, 96), 1e-4
_SCALED_SHARE = 0.7


@cache
def _smoothing(bins: int) -> Array:
    weights: Array = np.exp(-0.5 * np.square((np.arange(bins) - np.arange(bins)[:, None]) / _ENVELOPE_BINS))
    weights /= weights.sum(axis=0)
    return weights.astype(np.float32)


def _source_bins(bins: int, top: int, scale: float) -> Array:
    """Where each bin's envelope comes from. The scaling eases off, to leave the band's top where it is."""
    knee = _SCALED_SHARE * top * min(1, scale)
    sources = np.interp(np.arange(bins), [0, knee, top, bins], [0, knee / scale, top, bins])
    return np.round(sources).astype(np.intp)


def _with_other_formants(samples: Array, rate: int) -> list[Array]:
    """Each frame's envelope is scaled in frequency, about the recording's own long-term spectrum."""
    hop = round(_HOP_SECONDS * rate)
    size = hop * _OVERLAP
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    spectra = np.fft.rfft(sliding_window_view(np.pad(samples, size), size)[::hop] * window)
    power = np.square(np.abs(spectra)) + np.float32(1e-4)
    envelopes = power / np.exp(np.log(power).mean(axis=0)) @ _smoothing(power.shape[1])
    long_term = power.mean(axis=0)
    top = int(np.flatnonzero(long_term > _EMPTY_SHARE * np.median(long_term[_SPEECH_BINS]))[-1])

    def scaled(scale: float) -> Array:
        gains = np.sqrt(envelopes[:, _source_bins(len(long_term), top, scale)] / envelopes)
        frames = np.fft.irfft(spectra * gains, size) * (window * hop / (window @ window))
        summed = np.zeros((len(frames) + _OVERLAP, hop), np.float32)
        for part in range(_OVERLAP):
            summed[part : part + len(frames)] += frames[:, part * hop : (part + 1) * hop]
        return summed.ravel()[size : size + len(samples)]

    return list(map(scaled, _FORMANT_SCALES))


def make_decoys(samples: Array, rate: int) -> list[Array]:
    import soxr

    samples = samples.astype(np.float32, copy=False)
    at_other_speeds = [soxr.resample(samples, rate * speed, rate, "MQ") for speed in _SPEEDS]
    return at_other_speeds + _with_other_formants(samples, rate)
