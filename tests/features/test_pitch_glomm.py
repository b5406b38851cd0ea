from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.signal import hilbert, lfilter

from helpers import read
from spkrec.errors import NoSpeechError
from spkrec.features.frontend import FEATURES, FrontEnd
from spkrec.features.glomm import PulseSettings, find_pulses
from spkrec.features.pitch import PitchSettings, pitch

RATE = 8000
SETTINGS = PulseSettings(sample_frequency=RATE, low_freq=200, high_freq=3600)


def voice(f0, seconds=1.0, rate=RATE, formants=(600, 1400, 2500), dispersion=0.0):
    """A vowel and its closures, in samples. An all-pass filter shapes the pulses, unseen by any spectrum."""
    count = int(seconds * rate)
    closures = np.arange(0.3, count - 1, rate / f0)
    harmonics = np.arange(1, int(0.49 * rate / f0) + 1)[:, None]
    signal = np.cos(2 * np.pi * f0 / rate * harmonics * (np.arange(count) - 0.3)).sum(axis=0)
    if dispersion:
        signal = lfilter([dispersion, 1], [1, dispersion], signal)
    for formant in formants:
        radius = np.exp(-np.pi * 150 / rate)
        signal = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * formant / rate), radius**2], signal)
    noise = np.random.default_rng(0).normal(size=count)
    return 3000 * signal / signal.std() + 3 * noise, closures


@pytest.mark.parametrize("rate", [8000, 11025, 16000])
@pytest.mark.parametrize("f0", [85, 123, 210, 380])
def test_pitch_finds_the_period(f0, rate):
    values = pitch(voice(f0, rate=rate)[0], PitchSettings(sample_frequency=rate)).values
    np.testing.assert_allclose(np.exp(-values[:, 0]), f0, rtol=0.01)
    assert values[:, 1].min() > 0.45


def test_pitch_is_the_highest_peak_of_the_plain_autocorrelation(speech):
    values = pitch(speech, PitchSettings()).values
    assert len(values) == 1 + (len(speech) - 640) // 160
    for index in range(0, len(values), 25):
        frame = speech[160 * index :][:640].astype(float)
        frame = (frame - frame.mean()) * np.hanning(641)[:-1]
        lags = np.correlate(frame, frame, "full")[639:]
        best = max(
            (lag for lag in range(35, 268) if lags[lag - 1] < lags[lag] >= lags[lag + 1]), key=lags.item
        )
        assert np.exp(values[index, 0]) * 16000 == pytest.approx(best, abs=0.51)
        assert values[index, 1] == pytest.approx(lags[best] / lags[0], abs=0.05)


def test_noise_has_a_low_pitch_amplitude():
    assert pitch(np.random.default_rng(0).normal(0, 1000, RATE), SETTINGS).values[:, 1].mean() < 0.2


@pytest.mark.parametrize("f0", [90, 147, 260])
def test_every_closure_is_found_once(f0):
    samples, closures = voice(f0, seconds=12)
    found = find_pulses(samples, SETTINGS).times
    closures = closures[(closures > 300) & (closures < len(samples) - 400)]
    found = found[(found > closures[0] - 5) & (found < closures[-1] + 5)]
    np.testing.assert_allclose(found, closures, atol=1)


def test_shapes_ignore_gain_polarity_and_phase_shift():
    samples = voice(130, dispersion=0.5)[0]
    shapes = find_pulses(samples, SETTINGS).shapes[5:-5]
    np.testing.assert_allclose(np.linalg.norm(shapes, axis=1), 1, atol=1e-5)
    for changed in (-0.1 * samples, (hilbert(samples) * np.exp(1j)).real):
        np.testing.assert_allclose(find_pulses(changed, SETTINGS).shapes[5:-5], shapes, atol=0.03)


def test_shapes_follow_the_pulse_and_not_the_vowel():
    def shape(**options):
        return find_pulses(voice(110, **options)[0], SETTINGS).shapes.mean(axis=0)

    usual, other_vowel = shape(dispersion=0.5), shape(dispersion=0.5, formants=(400, 2000, 2900))
    assert np.linalg.norm(usual - shape(dispersion=-0.5)) > 3 * np.linalg.norm(usual - other_vowel)


AWKWARD = {
    "silence": np.zeros(RATE),
    "constant": np.full(RATE, 5000.0),
    "tone": 30000 * np.sin(np.arange(RATE) * 0.2),
    "highest tone": 30000.0 * (-1) ** np.arange(RATE),
    "click": np.eye(1, RATE, 4000)[0] * 30000,
    "one frame": voice(200)[0][:330],
}


@pytest.mark.parametrize("feature", FEATURES)
@pytest.mark.parametrize("signal", AWKWARD)
def test_awkward_signals_give_finite_values_or_are_lost(feature, signal):
    settings = FrontEnd(sample_frequency=RATE, num_ceps=20, use_energy=False)
    try:
        values, log_energy = FEATURES[feature](AWKWARD[signal].astype(np.float32), settings)
    except NoSpeechError:
        assert feature == "glomm"
        return
    assert values.dtype == np.float32
    assert len(values) == len(log_energy)
    assert np.isfinite(values).all()
    assert np.isfinite(log_energy).all()


def test_a_whisper_is_lost_to_the_pulses_alone(spkrec):
    soundfile.write("vowel.wav", voice(120)[0] / 32768, RATE)
    soundfile.write("whisper.wav", np.random.default_rng(0).normal(0, 0.1, RATE), RATE)
    Path("wav.scp").write_text("vowel vowel.wav\nwhisper whisper.wav\n")
    spkrec("compute-glomm", "--sample-frequency=8000", "--lost=lost", "scp:wav.scp", "ark:pulses")
    assert Path("lost").read_text() == "whisper no voiced frames\n"
    assert list(read("ark:pulses")) == ["vowel"]
    for tool in ("compute-pitch", "compute-ssc"):
        spkrec(tool, "scp:wav.scp", "ark:frames")
        assert list(read("ark:frames")) == ["vowel", "whisper"]
