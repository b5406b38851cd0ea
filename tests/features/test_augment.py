"""Each effect, measured from the samples that it gives."""

import numpy as np
import pytest
from scipy import signal

from spkrec.errors import SpkrecError
from spkrec.features.augment import EFFECTS, Augmentation

RATE = 16000
ALL = ",".join(EFFECTS)
KEYS = [f"u{number}" for number in range(40)]


def decibels(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)))


def impulse_response(augmentation, key, rate=RATE):
    """A second of it, with the impulse in the middle."""
    return augmentation.apply(key, signal.unit_impulse(rate, "mid"), rate).astype(float)


def gains(augmentation, key, rate=RATE):
    """In dB, at each whole number of Hz."""
    return 20 * np.log10(np.abs(np.fft.rfft(impulse_response(augmentation, key, rate))) + 1e-12)


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
@pytest.mark.parametrize("snr", [0, 25])
def test_noise_has_the_snr_asked_for(speech, snr, rate):
    noisy = Augmentation("noise", min_snr=snr, max_snr=snr)
    for key in KEYS[:5]:
        assert decibels(speech) - decibels(noisy.apply(key, speech, rate) - speech) == pytest.approx(
            snr, abs=0.5
        )


def test_snrs_fill_their_range_and_noise_is_gaussian_and_steady(speech):
    noises = np.array([Augmentation("noise").apply(key, speech, RATE) - speech for key in KEYS])
    snrs = [decibels(speech) - decibels(noise) for noise in noises]
    assert 9.5 < min(snrs) < 13 and 27 < max(snrs) < 30.5
    noises /= noises.std(axis=1, keepdims=True)
    assert np.mean(noises**4) == pytest.approx(3, abs=0.1)
    np.testing.assert_allclose(
        noises[:, :112_000].reshape(len(KEYS), -1, 1000).var(axis=(0, 2)), 1, atol=0.25
    )


@pytest.mark.parametrize("rate", [8000, 16000, 48000])
def test_rooms_are_causal_keep_the_energy_and_decay_in_a_tenth_to_half_a_second(rate):
    times, llrs = [], []
    for key in KEYS:
        before, after = np.split(impulse_response(Augmentation("reverb"), key, rate), 2)
        assert np.abs(before).max() < 1e-6 and after @ after == pytest.approx(1, abs=1e-4)
        levels = [decibels(part) for part in after[rate // 100 :][: rate * 15 // 100].reshape(15, -1)]
        times.append(-60 / np.polyfit(np.arange(15) / 100, levels, 1)[0])
        llrs.append(10 * np.log10(after[0] ** 2 / (after[1:] @ after[1:])))
    assert 0.09 < min(times) < 0.15 and 0.45 < max(times) < 0.55
    assert -0.01 < min(llrs) < 3 and 12 < max(llrs) < 15.01


@pytest.mark.parametrize("effects", ["reverb", "eq", "telephone", "reverb,eq,telephone"])
def test_filtering_in_blocks_is_one_convolution(speech, effects):
    augmentation, samples = Augmentation(effects, augment_share=1), np.tile(speech, 4)
    whole = signal.fftconvolve(samples, impulse_response(augmentation, "u"))[RATE // 2 :][: len(samples)]
    assert decibels(augmentation.apply("u", samples, RATE) - whole) < decibels(whole) - 50


def test_the_equaliser_has_the_spread_asked_for():
    curves = np.array([gains(Augmentation("eq", eq_decibels=6), f"u{number}") for number in range(200)])
    assert np.sqrt(np.mean(curves**2)) == pytest.approx(6, rel=0.1)
    assert np.abs(curves.mean(axis=0)).max() < 1.5
    np.testing.assert_allclose(gains(Augmentation("eq", eq_decibels=0), "u"), 0, atol=1e-4)


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
def test_a_telephone_passes_300_to_3400_hz(rate):
    curve = gains(Augmentation("telephone"), "u", rate)
    np.testing.assert_allclose(np.flatnonzero(curve > -3)[[0, -1]], [300, 3400], atol=5)
    assert np.abs(curve[500:3000]).max() < 0.1 and max(curve[:100].max(), curve[4000:].max()) < -30


def test_noise_goes_down_the_telephone_too(speech):
    noisy = Augmentation("noise,telephone", augment_share=1, min_snr=-20, max_snr=-20)
    hertz, power = signal.welch(noisy.apply("u", speech, RATE), RATE)
    assert power[hertz > 4000].sum() < 1e-3 * power.sum()


@pytest.mark.parametrize("speed", [0.5, 0.9, 1.1, 2])
def test_speed_scales_pitch_and_length(speed):
    tone = 1000 * np.sin(2 * np.pi * 440 * np.arange(2 * RATE) / RATE)
    played = Augmentation(speed=speed).apply("u", tone, RATE)
    assert len(played) == pytest.approx(len(tone) / speed, abs=1)
    expected = 1000 * np.sin(2 * np.pi * 440 * speed * np.arange(len(played)) / RATE)
    np.testing.assert_allclose(played[200:-200], expected[200:-200], atol=2)


def test_speeding_up_does_not_alias():
    tone = np.sin(2 * np.pi * 7600 * np.arange(RATE) / RATE)
    assert decibels(Augmentation(speed=1.1).apply("u", tone, RATE)[500:-500]) < -60


@pytest.mark.parametrize(("share", "expected"), [(0, 0), (0.5, 0.25), (1, 1)])
def test_effects_come_with_their_chance_and_one_at_least(share, expected):
    augmentation = Augmentation("noise,telephone", augment_share=share)
    responses = np.array([impulse_response(augmentation, f"u{number}", 8000) for number in range(200)])
    is_noisy, is_filtered = responses[:, :1000].std(axis=1) > 1e-5, responses[:, 4000] < 0.9
    assert (is_noisy | is_filtered).all()
    assert np.mean(is_noisy & is_filtered) == pytest.approx(expected, abs=0.08)


def test_the_seed_and_the_key_alone_decide(speech):
    first, other_key, other_seed, again = (
        Augmentation(ALL, seed=seed).apply(key, speech, RATE)
        for seed, key in [(1, "a"), (1, "b"), (2, "a"), (1, "a")]
    )
    assert np.array_equal(first, again)
    assert min(decibels(first - other_key), decibels(first - other_seed)) > decibels(first) - 30


@pytest.mark.parametrize("speed", [1, 0.9, 2])
@pytest.mark.parametrize("length", [0, 1, 2, 100, 12288, 12289])
def test_silence_stays_silent_and_any_length_will_do(length, speed):
    augmentation = Augmentation(ALL, augment_share=1, speed=speed)
    assert not augmentation.apply("u", np.zeros(length, np.int16), RATE).any()
    loud = augmentation.apply("u", np.full(length, -32768, np.int16), RATE)
    assert len(loud) == pytest.approx(length / speed, abs=0.5) and np.isfinite(loud).all() and loud.all()


@pytest.mark.parametrize("bad", [{"augment": "echo"}, {"augment": "eq,"}, {"min_snr": 40}, {"speed": 0}])
def test_bad_settings_are_named(bad):
    with pytest.raises(SpkrecError, match=f"^{next(iter(bad))}"):
        Augmentation(**bad)


@pytest.mark.parametrize("effect", ["hall", "machine", "tone", "line", "codec"])
def test_a_channel_changes_speech_but_keeps_its_length_and_level(speech, effect):
    for key in KEYS[:6]:
        heard = Augmentation(effect).apply(key, speech, RATE)
        assert heard.shape == speech.shape
        assert decibels(heard - speech) > decibels(speech) - 30
        assert decibels(heard) == pytest.approx(decibels(speech), abs=9)


def test_clips_that_share_a_key_share_a_machine_but_not_its_samples(speech):
    def noise(key, samples):
        return Augmentation("machine").apply(key, samples, RATE, shared=True) - samples

    first, second, elsewhere = noise("a", speech), noise("a", speech[::-1]), noise("b", speech)
    spectra = [10 * np.log10(signal.welch(part)[1]) for part in (first, second, elsewhere)]
    assert np.abs(spectra[0] - spectra[1]).mean() < 0.6 < 2 < np.abs(spectra[0] - spectra[2]).mean()
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.1
