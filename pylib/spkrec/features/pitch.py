"""The two-dimensional pitch feature: the position and height of each frame's autocorrelation peak."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spkrec.errors import NoSpeechError, require
from spkrec.features.short_time import power, short_time_spectra
from spkrec.features.spectrum import EPSILON, Frames, SpectrumSettings
from spkrec.limits import named
from spkrec.numerics.arrays import Array
from spkrec.settings import setting


@dataclass(frozen=True)
class PitchSettings(SpectrumSettings):
    min_f0: float = setting(60.0, "lowest pitch in Hz", low=20, high=1000)
    max_f0: float = setting(450.0, "highest pitch in Hz", low=40, high=2000)
    pitch_window: float = setting(40.0, "milliseconds in a frame of pitch or pulse analysis", low=5, high=200)

    @property
    def window_samples(self) -> int:
        """Even, so that Hann windows half a frame apart add up to one."""
        return 2 * int(self.rate * self.pitch_window / 2000)

    @property
    def lags(self) -> range:
        """The pitch periods in samples, and one more at each end."""
        return range(max(0, int(self.rate / self.max_f0) - 1), ceil(self.rate / self.min_f0) + 2)

    @property
    def analysis_size(self) -> int:
        """An FFT long enough that no lag wraps round."""
        return 1 << (self.window_samples + self.lags.stop - 1).bit_length()


class Analysis(NamedTuple):
    """Of a block of Hann-weighted frames."""

    spectra: Array  # complex: (frames, analysis_size/2 + 1)
    autocorrelations: Array  # (frames, lags from 0)
    period: Array  # τ, in samples
    amplitude: Array  # r_τ/r_0

    @property
    def log_energy(self) -> Array:
        """Makes up for the window, whose mean square is 3/8."""
        log_energy: Array = np.log(np.maximum(self.autocorrelations[:, 0] * (8 / 3), EPSILON))
        return log_energy


@cache
def _window_and_cosines(settings: PitchSettings) -> tuple[Array, Array]:
    length, size = settings.window_samples, settings.analysis_size
    require(settings.min_f0 < settings.max_f0, f"{named('min_f0')} must be below {named('max_f0')}")
    require(
        settings.lags.stop <= length,
        f"{named('pitch_window', settings.pitch_window)} does not hold a period of "
        f"{named('min_f0', settings.min_f0)}",
    )
    window = np.sin(np.pi * np.arange(length) / length) ** 2
    cosines = 2 / size * np.cos(2 * np.pi / size * np.outer(range(size // 2 + 1), range(settings.lags.stop)))
    cosines[[0, -1]] /= 2
    return window, cosines.astype(np.float32)


def parabola_top(before: Array, peak: Array, after: Array) -> tuple[Array, Array]:
    """The offset and height of the top of the parabola through a peak and its neighbours."""
    slope, bend = (after - before) / 2, np.maximum(2 * peak - before - after, EPSILON**2)
    offset = (slope / bend).clip(-0.5, 0.5)
    return offset, peak + slope * offset / 2


def _highest_peaks(autocorrelations: Array, lags: range) -> tuple[Array, Array]:
    """A frame with no positive peak in range gets the shortest period and an amplitude of 0."""
    values = autocorrelations[:, lags.start :]
    inner = values[:, 1:-1]
    peaks = inner * ((inner > values[:, :-2]) & (inner >= values[:, 2:]))
    frames, best = np.arange(len(values)), peaks.argmax(axis=1)
    found = peaks[frames, best] > 0
    offset, height = parabola_top(*(values[frames, best + step] * found for step in range(3)))
    amplitude = height / np.maximum(autocorrelations[:, 0], EPSILON)
    return lags.start + 1 + best * found + offset, amplitude.clip(0, 1)


def analyse(samples: Array, settings: PitchSettings, shift: int) -> Iterator[Analysis]:
    window, cosines = _window_and_cosines(settings)
    if len(samples) < len(window):
        raise NoSpeechError(f"too short: {len(samples) / settings.rate:.3f} s is less than one frame")
    frames = sliding_window_view(samples.astype(np.float32, copy=False), len(window))[::shift]
    for spectra in short_time_spectra(frames, window, settings.analysis_size, remove_mean=True):
        autocorrelations = power(spectra) @ cosines
        yield Analysis(spectra, autocorrelations, *_highest_peaks(autocorrelations, settings.lags))


def pitch(samples: Array, settings: PitchSettings) -> Frames:
    """Rows of the log period in seconds, and the amplitude."""
    values, log_energies = [], []
    for block in analyse(samples, settings, settings.shift_samples):
        values.append(np.column_stack([np.log(block.period / settings.rate), block.amplitude]))
        log_energies.append(block.log_energy)
    return Frames(np.concatenate(values, dtype=np.float32), np.concatenate(log_energies))
