"""Synthetic source-filter voices, for the demo and for tests."""

import io
import os
from dataclasses import dataclass

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view

from spkrec.io.files import replacing
from spkrec.log import say
from spkrec.numerics.arrays import Array
from spkrec.numerics.threads import for_each
from spkrec.settings import Settings, setting

RATE = 16000
_HOP = 256
_FREQUENCIES = np.fft.rfftfreq(4 * _HOP, 1 / RATE)
# Rough first three formants of seven vowels, in Hz. Two higher formants belong to the speaker alone.
_VOWELS = np.array(
    [
        [280, 2250, 2950],
        [420, 2000, 2600],
        [620, 1750, 2450],
        [740, 1150, 2500],
        [520, 880, 2450],
        [320, 900, 2300],
        [490, 1400, 1850],
    ]
)
_HIGH_FORMANTS = (3500, 4600)
_BANDWIDTHS = np.array([70, 100, 140, 200, 260])
_TRAIN_UTTERANCES, _ENROLL_UTTERANCES, _TEST_UTTERANCES = 8, 3, 8


@dataclass(frozen=True)
class DemoSettings(Settings):
    train_speakers: int = setting(80, "voices to train on", low=2, high=10000)
    test_speakers: int = setting(30, "other voices, to enrol and test", low=2, high=10000)
    seed: int = setting(0, "the same seed gives the same audio", low=0)


@dataclass(frozen=True)
class Voice:
    pitch: float  # Hz
    formants: Array  # (vowels, 5) Hz
    bandwidths: Array
    tilt: float  # how fast the glottal pulse's spectrum falls
    breath: float

    @classmethod
    def draw(cls, random: np.random.Generator) -> "Voice":
        size = random.normal()  # a shorter tract goes with a higher pitch
        usual = np.hstack([_VOWELS, np.tile(_HIGH_FORMANTS, (len(_VOWELS), 1))])
        habits = 0.05 * size + random.normal(0, 0.03, 5) + random.normal(0, 0.035, usual.shape)
        return cls(
            pitch=float(150 * np.exp(0.2 * size + random.normal(0, 0.15))),
            formants=usual * np.exp(habits),
            bandwidths=_BANDWIDTHS * np.exp(random.normal(0, 0.2, 5)),
            tilt=random.uniform(0.7, 1.2),
            breath=random.uniform(0.01, 0.05),
        )


def _smooth_noise(points: Array, knots: int, random: np.random.Generator) -> Array:
    curve: Array = np.interp(points, np.linspace(points[0], points[-1], knots), random.normal(size=knots))
    return curve


def _excitation(voice: Voice, samples: int, random: np.random.Generator) -> Array:
    wander = random.normal(0, 0.06) + 0.07 * _smooth_noise(np.arange(samples), 8, random)
    cycles = np.floor(np.cumsum(voice.pitch * np.exp(wander) / RATE))
    return np.diff(cycles, prepend=0) + voice.breath * random.normal(size=samples)


def _tract(voice: Voice, hops: int, random: np.random.Generator) -> Array:
    """A frequency response per hop, as the tract glides from vowel to vowel, with pauses."""
    ends = np.cumsum(random.uniform(5, 13, hops))
    ends = ends[: np.searchsorted(ends, hops) + 1]
    targets = voice.formants[random.integers(len(_VOWELS), size=len(ends))]
    targets = targets * np.exp(random.normal(0, 0.015) + random.normal(0, 0.03, targets.shape))
    loudness = random.uniform(0.5, 1, len(ends)) * (np.arange(len(ends)) % 6 != 5)
    held = np.column_stack([np.append(0, ends[:-1] + 3), ends]).ravel()
    damping, resonance = np.ones((2, hops, len(_FREQUENCIES)), complex)
    for track, bandwidth in zip(targets.T, voice.bandwidths, strict=True):
        scale = np.interp(np.arange(hops), held, track.repeat(2))[:, None] ** -2
        resonance.real, resonance.imag = 1 - scale * _FREQUENCIES**2, scale * (bandwidth * _FREQUENCIES)
        damping *= resonance
    level = np.interp(np.arange(hops), held, loudness.repeat(2))[:, None]
    gains: Array = level * (1 + 1j * _FREQUENCIES / 300) ** -voice.tilt / damping
    return gains


def speak(voice: Voice, seconds: float, random: np.random.Generator) -> Array:
    """Babble at RATE, through a random microphone and with some noise, within -1 to 1."""
    hops = round(seconds * RATE / _HOP)
    pieces = sliding_window_view(_excitation(voice, (hops + 1) * _HOP, random), 2 * _HOP)[::_HOP]
    microphone = np.exp(0.4 * _smooth_noise(_FREQUENCIES, 10, random))
    spectra = np.fft.rfft(pieces * np.hanning(2 * _HOP), 4 * _HOP) * _tract(voice, hops, random) * microphone
    filtered = np.fft.irfft(spectra).reshape(hops, 4, _HOP)
    signal = np.zeros((hops + 3, _HOP))
    for quarter in range(4):
        signal[quarter : quarter + hops] += filtered[:, quarter]
    noisy: Array = random.normal(signal.ravel(), signal.std() * 10 ** (-random.uniform(22, 40) / 20))
    scaled: Array = noisy * random.uniform(0.2, 0.7) / np.abs(noisy).max()
    return scaled


def write_demo_corpus(folder: str, settings: DemoSettings) -> None:
    def write_speaker(number: int) -> None:
        random = np.random.default_rng([settings.seed, number])
        voice, is_tested = Voice.draw(random), number < settings.test_speakers
        counts = (
            {"enroll": _ENROLL_UTTERANCES, "test": _TEST_UTTERANCES}
            if is_tested
            else {"train": _TRAIN_UTTERANCES}
        )
        for name, count in counts.items():
            for index in range(count):
                encoded = io.BytesIO()
                soundfile.write(encoded, speak(voice, random.uniform(1.5, 3), random), RATE, format="WAV")
                with replacing(
                    os.path.join(folder, name, f"voice{number:03}", f"{name}{index}.wav")
                ) as stream:
                    stream.write(encoded.getvalue())

    speakers = settings.train_speakers + settings.test_speakers
    for_each(write_speaker, range(speakers))
    say(f"synthesised {speakers} voices; none of this is real speech")
