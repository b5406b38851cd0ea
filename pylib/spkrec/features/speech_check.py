"""Whether audio is fit to be given a name. An energy detector alone takes any noise for speech."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spkrec.features.spectrum import EPSILON, SpectrumSettings, from_spectra, mel_filters, power_spectra
from spkrec.features.vad import VadSettings, voiced_frames
from spkrec.numerics.arrays import Array

TELEPHONE_RATE = 8000
# Audio must reach this share of the highest frequency that a system listens to.
LEAST_BANDWIDTH = 0.75

_LOUD = VadSettings(vad_energy_threshold=7, vad_energy_mean_scale=0, vad_range=6)
# A spoken digit may be as short as this.
_LEAST_SECONDS = 0.1
_SMOOTHED_FRAMES = 7
_LOUDEST_FRAMES = 150
_BAND_FLOOR = 3e-3
_LEAST_CHANGE_DECIBELS = 2.0
_HIGH_BAND_HERTZ = 5000
_LEAST_HIGH_SHARE = 5e-6


def spectral_change(bands: Array, loud: Array, log_energy: Array) -> float:
    """The liveliest band's deviation in dB, over the loud frames, apart from changes of loudness."""
    edge = _SMOOTHED_FRAMES // 2
    padded = np.pad(bands * loud[:, None], ((edge, edge), (0, 0)))
    smoothed = sliding_window_view(padded, _SMOOTHED_FRAMES, axis=0).sum(axis=2)[loud] + EPSILON
    shapes = 10 * np.log10(smoothed / smoothed.sum(axis=1, keepdims=True) + _BAND_FLOOR)
    # Long, noisy pauses can outnumber the speech, which then shows only in the loudest frames.
    loudest = shapes[np.argsort(log_energy[loud])[-_LOUDEST_FRAMES:]]
    return max(
        float(np.ptp(np.percentile(part, [16, 84], axis=0), axis=0).max() / 2) for part in (shapes, loudest)
    )


def speech_fault(samples: Array, rate: int) -> str:
    """Why this is not speech, or nothing. Speech changes its spectrum's shape; hiss, hum and beeps do not."""
    if len(samples) < _LEAST_SECONDS * rate:
        return f"it is too short, at {len(samples) / rate:.2f} s"
    settings = SpectrumSettings(
        sample_frequency=rate, num_mel_bins=8, low_freq=100, high_freq=min(rate / 2, 4000)
    )
    filters = mel_filters(settings)
    bands, log_energy = from_spectra(samples, settings, lambda block: block.values @ filters)
    loud = voiced_frames(log_energy, _LOUD)
    if (seconds := loud.sum() * settings.frame_shift / 1000) < _LEAST_SECONDS:
        return f"it has only {seconds:.2f} s of sound" if seconds else "it is silent"
    return (
        "it is a steady noise or tone"
        if spectral_change(bands, loud, log_energy) < _LEAST_CHANGE_DECIBELS
        else ""
    )


def high_band_share(samples: Array, rate: int) -> float:
    settings = SpectrumSettings(sample_frequency=rate, frame_shift=25, window_type="blackman")
    spectrum = np.sum([block.values.sum(axis=0) for block in power_spectra(samples, settings)], axis=0)
    return float(
        spectrum[round(_HIGH_BAND_HERTZ * settings.fft_size / rate) :].sum() / (spectrum.sum() + EPSILON)
    )


def lacks_high_band(samples: Array, rate: int) -> bool:
    return len(samples) >= _LEAST_SECONDS * rate and 0 < high_band_share(samples, rate) < _LEAST_HIGH_SHARE
