import numpy as np
import pytest
import python_speech_features
import soundfile
from scipy.linalg import solve_toeplitz

from helpers import assert_tables_close, read
from spkrec.features.linear_prediction import cepstra, durbin
from spkrec.features.plp import PlpSettings, plp
from spkrec.features.spectrum import SpectrumSettings
from spkrec.features.ssc import ssc


def test_plp_agrees_with_htk(shared):
    samples = soundfile.read(shared / "formats/htk/test.wav", dtype="int16")[0]
    expected = np.fromfile(shared / "formats/htk/test.wav.plp_htk.1", ">f4", offset=12).reshape(-1, 39)
    settings = PlpSettings(style="htk", preemphasis_coefficient=0, low_freq=0, use_energy=False)
    np.testing.assert_allclose(plp(samples, settings).values, expected[:, :13], atol=1e-3)


@pytest.mark.parametrize("options", ["", "--num-ceps=20 --lpc-order=19 --use-energy=false --htk-compat=true"])
def test_plp_agrees_with_kaldi(spkrec, kaldi, wav_scp, options):
    options += " --compress-factor=0.33"
    kaldi(f"compute-plp-feats --dither=0 {options} {wav_scp} ark:theirs")
    spkrec("compute-plp", *options.split(), wav_scp, "ark:ours")
    assert_tables_close(read("ark:ours"), read("ark:theirs"), atol=5e-3)


def test_prediction_agrees_with_a_toeplitz_solve_and_the_log_spectrum():
    signal = np.convolve(np.random.default_rng(0).normal(size=400), [1, 0.7, 0.3, -0.2])
    lags = np.correlate(signal, signal, "full")[len(signal) - 1 :][:20]
    filters, error = durbin(lags[:, None])
    np.testing.assert_allclose(filters[1:, 0], -solve_toeplitz(lags[:-1], lags[1:]), atol=1e-10)
    expected = np.fft.irfft(np.log(error / np.abs(np.fft.rfft(filters[:, 0], 4096)) ** 2))
    np.testing.assert_allclose(cepstra(filters, error, 19)[:, 0], expected[:20], atol=1e-10)


def test_plp_names_sizes_that_do_not_fit(spkrec, wav_scp):
    assert "--lpc-order" in spkrec.fails("compute-plp", "--num-ceps=19", "--lpc-order=12", wav_scp, "ark:x")
    assert "--num-mel-bins" in spkrec.fails("compute-plp", "--num-ceps=30", wav_scp, "ark:x")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"num_mel_bins": 26, "low_freq": 0}, {}),
        (
            {"sample_frequency": 8000, "num_mel_bins": 19, "low_freq": 300, "high_freq": 3400}
            | {"window_type": "hamming"},
            {"samplerate": 8000, "nfft": 256, "nfilt": 19, "lowfreq": 300, "highfreq": 3400}
            | {"winfunc": np.hamming},
        ),
    ],
)
def test_ssc_agrees_with_python_speech_features(speech, ours, theirs):
    samples = np.concatenate([np.zeros(1000, np.int16), speech])
    expected = python_speech_features.ssc(samples, **theirs)
    found = ssc(samples, SpectrumSettings(**ours)).values
    assert len(expected) - len(found) in (0, 1)
    np.testing.assert_allclose(found, expected[: len(found)], atol=0.5)
