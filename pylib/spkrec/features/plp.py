"""Perceptual linear prediction, as HTK computes it: on the mel filter bank."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from spkrec.errors import require
from spkrec.features.linear_prediction import cepstra, durbin
from spkrec.features.mfcc import CepstrumSettings
from spkrec.features.spectrum import (
    EPSILON,
    TILE_FRAMES,
    Frames,
    filter_corners,
    from_spectra,
    mel_filters,
    tiled_product,
)
from spkrec.limits import named
from spkrec.numerics.arrays import Array, spans
from spkrec.settings import setting

# As a share of a frame's loudness. It keeps the prediction stable in float32, even for a pure tone.
_WHITE_NOISE = 2e-6
_PREDICTED_FRAMES = 128 * TILE_FRAMES


@dataclass(frozen=True)
class PlpSettings(CepstrumSettings):
    lpc_order: int | None = setting(None, "of PLP (12, or the highest cepstrum's if that is more)", low=1)
    compress_factor: float = setting(0.33, "PLP's power from intensity to loudness", low=0.01, high=0.5)


@cache
def _to_autocorrelations(settings: PlpSettings) -> Array:
    """(bins, order + 1): equal loudness, both end channels repeated, and the inverse cosine transform."""
    bins, highest = settings.num_mel_bins, int(settings.orders.max())
    order = settings.lpc_order or max(12, highest)
    require(
        highest <= order,
        f"{named('num_ceps', settings.num_ceps)} needs {named('lpc_order')} of at least {highest}",
    )
    require(
        order <= bins,
        f"prediction of order {order} needs at least as many {named('num_mel_bins')}, not {bins}",
    )
    squared = filter_corners(settings)[1:-1] ** 2
    loudness = (squared / (squared + 1.6e5)) ** 2 * (squared + 1.44e6) / (squared + 9.61e6)
    cosines = np.cos(np.pi / (bins + 1) * np.outer(np.arange(order + 1), np.arange(bins + 2))) / (bins + 1)
    cosines[:, [1, -2]] += cosines[:, [0, -1]] / 2
    transform: Array = cosines[:, 1:-1] * loudness**settings.compress_factor
    transform[0] *= 1 + _WHITE_NOISE
    return np.ascontiguousarray(transform.T, np.float32)


def plp(samples: Array, settings: PlpSettings) -> Frames:
    filters, transform = mel_filters(settings), _to_autocorrelations(settings)
    orders, lifter = settings.orders, settings.lifter.astype(np.float32)
    floor = 1.0 if settings.is_htk else EPSILON

    def loudness(block: Frames) -> Array:
        spectra = np.sqrt(block.values) if settings.use_power is False else block.values
        intensities = np.maximum(tiled_product(spectra, filters), floor)
        bands: Array = np.exp(settings.compress_factor * np.log(intensities))
        return bands

    bands, log_energy = from_spectra(samples, settings, loudness)
    values = np.empty((len(bands), len(orders)), np.float32)
    for block in spans(len(bands), _PREDICTED_FRAMES):
        autocorrelations = np.ascontiguousarray(tiled_product(bands[block], transform).T)
        found = cepstra(*durbin(autocorrelations), int(orders.max()))[orders]
        values[block] = (found * lifter[:, None]).T
    return Frames(settings.with_energy(values, log_energy), log_energy)
