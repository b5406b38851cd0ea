"""Power-normalised cepstral coefficients (Kim and Stern, 2016).

Gammatone filters give the power P (frames, bands). Its average over five frames, Q, loses a slowly moving
noise floor and whatever an onset masks, which leaves R. P is weighted by R/Q, divided by its running mean,
raised to the power 1/15 and cosine-transformed.
"""

from functools import cache

import numpy as np

from spkrec.features.mfcc import CepstrumSettings, liftered_dct
from spkrec.features.pieces import Samples, in_pieces
from spkrec.features.spectrum import EPSILON, Frames, SpectrumSettings, from_spectra
from spkrec.numerics.arrays import Array, spans

_MEDIUM_TIME_FRAMES, _SMOOTHED_BANDS = 5, 9
# What a lower envelope keeps of its last value while its input is above it, and while it is below.
_ENVELOPE_MEMORY = np.array([[0.999], [0.5]])
_ENVELOPE_START = 0.9
_PEAK_MEMORY, _MASKED_SHARE = 0.85, 0.2
_SPEECH_OVER_FLOOR = 2
_MEAN_POWER_MEMORY = 0.999
_ROOT = 1 / 15
_EAR_Q, _LEAST_BANDWIDTH = 9.26449, 24.7  # of Glasberg and Moore's equivalent rectangular bandwidth
_BLOCK_FRAMES = 1024  # so few that the peak's decay over a block stays within float64


@cache
def gammatone_filters(settings: SpectrumSettings) -> Array:
    """Squared responses of fourth order, evenly spaced in ERBs and of unit area: (fft_size/2 + 1, bands)."""
    offset = _EAR_Q * _LEAST_BANDWIDTH
    low, high = settings.band
    centres = np.geomspace(low + offset, high + offset, settings.num_mel_bins, endpoint=False) - offset
    widths = 1.019 * (centres + offset) / _EAR_Q
    hertz = np.fft.rfftfreq(settings.fft_size, 1 / settings.rate)[:, None]
    filters = (1 + ((hertz - centres) / widths) ** 2) ** -4
    filters[hertz[:, 0] > high] = 0
    of_unit_area: Array = filters / filters.sum(axis=0)
    return of_unit_area.astype(np.float32)


@in_pieces
def _band_powers(samples: Array, settings: CepstrumSettings) -> Frames:
    filters = gammatone_filters(settings)
    return from_spectra(samples, settings, lambda block: block.values @ filters)


def _local_means(values: Array, width: int) -> Array:
    """Along the first axis, over as much of a centred window as there is."""
    padded = np.pad(values, ((width // 2, width // 2), (0, 0)))
    sums = sum(padded[shift : shift + len(values)] for shift in range(width))
    counts = np.convolve(np.ones(len(values)), np.ones(width))[width // 2 :][: len(values)]
    means: Array = sums / counts[:, None].astype(values.dtype)
    return means


class _LowerEnvelope:
    """The paper's asymmetric filter, which follows its input up slowly and down quickly, in blocks."""

    def __init__(self) -> None:
        self._last: Array | None = None

    def follow(self, values: Array) -> Array:
        last = _ENVELOPE_START * values[0] if self._last is None else self._last
        envelope = np.empty_like(values)
        # Of the slow step and the quick one, the lower is always the one that applies.
        for steps, row in zip((1 - _ENVELOPE_MEMORY) * values[:, None], envelope, strict=True):
            steps += _ENVELOPE_MEMORY * last
            last = np.minimum(steps[0], steps[1], out=row)
        self._last = last
        return envelope


class _NoiseSuppressor:
    """From Q to R, block after block."""

    def __init__(self, bands: int) -> None:
        self._noise, self._floor = _LowerEnvelope(), _LowerEnvelope()
        self._peak = np.zeros(bands)

    def _masked(self, power: Array) -> Array:
        """Power that falls faster than the peak before it decays is replaced by a share of that peak."""
        decay = _PEAK_MEMORY ** np.arange(len(power) + 1)[:, None]
        peaks = decay * np.maximum.accumulate(np.vstack([self._peak, power]) / decay)
        before, self._peak = peaks[:-1], peaks[-1]
        return np.where(power >= _PEAK_MEMORY * before, power, _MASKED_SHARE * before)

    def suppress(self, medium: Array) -> Array:
        noise = self._noise.follow(medium)
        excess = (medium - noise).clip(0)
        floor = self._floor.follow(excess)
        return np.where(medium >= _SPEECH_OVER_FLOOR * noise, np.maximum(self._masked(excess), floor), floor)


def _running_means(values: Array) -> Array:
    """They start from the whole recording's mean, since a short one ends before they could find it."""
    means, mean = np.empty(len(values)), values.mean(dtype=np.float64)
    for block in spans(len(values), _BLOCK_FRAMES):
        decay = _MEAN_POWER_MEMORY ** np.arange(1, block.stop - block.start + 1)
        means[block] = decay * (mean + (1 - _MEAN_POWER_MEMORY) * np.cumsum(values[block] / decay))
        mean = means[block][-1]
    return means


def pncc(samples: Samples, settings: CepstrumSettings) -> Frames:
    power, log_energy = _band_powers(samples, settings)
    np.maximum(power, EPSILON, out=power)
    medium_time, suppressor = _local_means(power, _MEDIUM_TIME_FRAMES), _NoiseSuppressor(power.shape[1])
    for block in spans(len(power), _BLOCK_FRAMES):
        medium = medium_time[block].astype(np.float64)
        power[block] *= _local_means((suppressor.suppress(medium) / medium).T, _SMOOTHED_BANDS).T
    power /= _running_means(power.mean(axis=1))[:, None]
    cepstra = np.power(power, np.float32(_ROOT), out=power) @ liftered_dct(settings)
    return Frames(settings.with_energy(cepstra, log_energy), log_energy)
