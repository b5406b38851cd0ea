"""Spectral subband centroids, as python_speech_features defines them, over whole frames only."""

from dataclasses import replace
from functools import cache

import numpy as np

from spkrec.arrays import Array
from spkrec.errors import require
from spkrec.features.mfcc import mel_spaced
from spkrec.features.spectrum import EPSILON, Frames, SpectrumSettings, cut_frames, from_spectra


@cache
def _filters(settings: SpectrumSettings) -> Array:
    """Triangles with corners on whole bins, times frequency and then plain: (fft_size/2 + 1, 2·bands)."""
    corners = np.floor((settings.fft_size + 1) * mel_spaced(settings) / settings.rate + 1e-9)
    left, centre, right = corners[:-2], corners[1:-1], corners[2:]
    bins = np.arange(settings.fft_size // 2 + 1)[:, None]
    rising, falling = (bins - left) / (centre - left).clip(1), (right - bins) / (right - centre).clip(1)
    triangles = np.where(bins < centre, rising, falling).clip(0)
    require(
        triangles.any(axis=0).all(), f"--num-mel-bins={settings.num_mel_bins} is too many: a band is empty"
    )
    hertz = np.linspace(1, settings.rate / 2, len(bins))[:, None]
    return np.hstack([triangles * hertz, triangles]).astype(np.float32)


@cache
def _plain_framing(settings: SpectrumSettings) -> SpectrumSettings:
    return replace(
        settings,
        preemphasis_coefficient=0.0,
        remove_dc_offset=bool(settings.remove_dc_offset),
        window_type=settings.window_type or "rectangular",
    )


def ssc(samples: Array, settings: SpectrumSettings) -> Frames:
    """Centroids in Hz. Pre-emphasis runs over the whole signal, not within each frame."""
    filters, bands = _filters(settings), settings.num_mel_bins
    exact = samples.astype(np.float32)
    emphasised = exact.copy()
    emphasised[1:] -= settings.preemphasis_coefficient * exact[:-1]

    def centroids(block: Frames) -> Array:
        # In digital silence the floor leaves each band's own centre.
        sums = np.maximum(block.values, EPSILON**2) @ filters
        hertz: Array = sums[:, :bands] / sums[:, bands:]
        return hertz

    values = from_spectra(emphasised, _plain_framing(settings), centroids).values
    frames = cut_frames(exact - exact.mean(), settings)
    return Frames(values, np.log(np.maximum(np.vecdot(frames, frames), EPSILON)))
