"""Spectral subband centroids, as python_speech_features defines them, over whole frames only."""

from functools import cache

import numpy as np

from spkrec.errors import require
from spkrec.features.short_time import power, short_time_spectra
from spkrec.features.spectrum import EPSILON, WINDOWS, Frames, SpectrumSettings, cut_frames, filter_corners
from spkrec.limits import named
from spkrec.numerics.arrays import Array


def _triangles(settings: SpectrumSettings) -> Array:
    """With their corners on whole bins: (fft_size/2 + 1, bands)."""
    if settings.frequency_scale == "mel":
        from python_speech_features import get_filterbanks

        bank: Array = get_filterbanks(settings.num_mel_bins, settings.fft_size, settings.rate, *settings.band)
        return bank.T
    # That library knows only the mel scale.
    corners = np.floor((settings.fft_size + 1) * filter_corners(settings) / settings.rate + 1e-9)
    left, centre, right = corners[:-2], corners[1:-1], corners[2:]
    bins = np.arange(settings.fft_size // 2 + 1)[:, None]
    rising, falling = (bins - left) / (centre - left).clip(1), (right - bins) / (right - centre).clip(1)
    triangles: Array = np.where(bins < centre, rising, falling).clip(0)
    return triangles


@cache
def _filters(settings: SpectrumSettings) -> Array:
    """The triangles times frequency, and then plain: (fft_size/2 + 1, 2·bands)."""
    triangles, bands = _triangles(settings), named("num_mel_bins", settings.num_mel_bins)
    require(triangles.any(axis=0).all(), f"{bands} is too many: a band is empty")
    hertz = np.linspace(1, settings.rate / 2, len(triangles))[:, None]
    return np.hstack([triangles * hertz, triangles]).astype(np.float32, order="C")


@cache
def _window(settings: SpectrumSettings) -> Array:
    return WINDOWS[settings.window_type or "rectangular"](np.linspace(0, 2 * np.pi, settings.frame_samples))


@cache
def _floor(settings: SpectrumSettings) -> Array:
    """In digital silence this leaves each band's own centre."""
    floor: Array = EPSILON**2 * _filters(settings).sum(axis=0)
    return floor


def ssc(samples: Array, settings: SpectrumSettings) -> Frames:
    """Centroids in Hz. Pre-emphasis runs over the whole signal, not within each frame."""
    filters, bands = _filters(settings), settings.num_mel_bins
    signal = samples.astype(np.float32)
    frames = cut_frames(signal - np.einsum("i->", signal) / max(1, len(signal)), settings)
    log_energy = np.log(np.maximum(np.vecdot(frames, frames), EPSILON))
    signal[1:] -= settings.preemphasis_coefficient * signal[:-1]
    blocks = short_time_spectra(
        cut_frames(signal, settings),
        _window(settings),
        settings.fft_size,
        remove_mean=bool(settings.remove_dc_offset),
    )
    sums = np.concatenate([power(spectra, overwrite=True) @ filters for spectra in blocks])
    sums += _floor(settings)
    return Frames(sums[:, :bands] / sums[:, bands:], log_energy)
