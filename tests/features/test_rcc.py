from dataclasses import replace

import numpy as np
from scipy.fft import dct

from spkrec.features.rcc import RootSettings, rcc
from spkrec.features.spectrum import mel_filters, power_spectra
from spkrec.features.vad import VadSettings, voiced_frames

SETTINGS = RootSettings(vad_energy_mean_scale=0, vad_range=3, cepstral_lifter=0, use_energy=False)


def test_they_agree_with_their_formula(speech):
    spectra, log_energy = map(np.concatenate, zip(*power_spectra(speech, SETTINGS), strict=True))
    bands, voiced = spectra.astype(float) @ mel_filters(SETTINGS), voiced_frames(log_energy, SETTINGS)
    bands /= np.sqrt(bands[voiced].mean(axis=0))
    expected = dct((bands / bands[voiced].mean()) ** 0.1 / 0.1, norm="ortho")[:, :13]
    assert 0.5 < voiced.mean() < 0.95
    np.testing.assert_allclose(rcc(speech, SETTINGS).values, expected, atol=1e-3)


def test_loudness_changes_nothing(speech):
    loud, quiet = (
        rcc(np.float32(gain) * speech, replace(SETTINGS, use_energy=True)).values for gain in (1, 0.01)
    )
    np.testing.assert_allclose(loud, quiet, atol=2e-3)


def test_the_detector_follows_the_speech_even_where_there_is_little():
    for quiet_frames in (100, 100_000):
        log_energy = np.append(np.full(200, 20.0), np.full(quiet_frames, 9.0))
        assert voiced_frames(log_energy, VadSettings(vad_energy_mean_scale=0, vad_range=8)).sum() == 200
