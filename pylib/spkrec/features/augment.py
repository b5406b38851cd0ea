"""Seeded augmentation of audio, from random numbers alone: other rooms, microphones, lines and voices."""

import zlib
from dataclasses import dataclass
from functools import cache

import numpy as np

from spkrec.errors import require
from spkrec.features.channels import CHANNEL_EFFECTS
from spkrec.limits import named
from spkrec.numerics.arrays import Array, spans
from spkrec.settings import Settings, setting

_FILTERS = ("reverb", "eq", "noise", "telephone")
EFFECTS = (*_FILTERS, *CHANNEL_EFFECTS)
_RESPONSE_SECONDS = 0.25
_BLOCKS_AT_ONCE = 32
_CURVE_KNOTS = 8


@dataclass(frozen=True)
class Augmentation(Settings):
    augment: str = setting("", f"effects to apply, from {', '.join(EFFECTS)}")
    augment_share: float = setting(0.7, "each effect's chance; an utterance gets one at least", low=0, high=1)
    speed: float = setting(1.0, "play this much faster; keys get a prefix such as sp0.9-", low=0.5, high=2)
    min_snr: float = setting(10.0, "of the noise, in dB", low=-20, high=100)
    max_snr: float = setting(30.0, "of the noise, in dB", low=-20, high=100)
    eq_decibels: float = setting(4.0, "standard deviation of the equaliser's gains", low=0, high=30)
    seed: int = setting(0, "an utterance's effects depend only on this and its key", low=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        are_known = set(self.effects) <= set(EFFECTS)
        require(are_known, f"{named('augment', self.augment)}: list some of {', '.join(EFFECTS)}")
        require(self.min_snr <= self.max_snr, f"{named('min_snr')} is above {named('max_snr')}")

    @property
    def effects(self) -> list[str]:
        return self.augment.split(",") if self.augment else []

    @property
    def prefix(self) -> str:
        """For keys and speakers: at another speed, a voice is someone else's."""
        return "" if self.speed == 1 else f"sp{self.speed:g}-"

    def apply(self, key: str, samples: Array, rate: int, *, shared: bool = False) -> Array:
        """The key picks the channel. If clips have `shared` one key, each still gets noise of its own."""
        if self.speed != 1:
            import soxr

            samples = soxr.resample(samples.astype(np.float32), rate * self.speed, rate, "MQ")
        if not self.effects or not len(samples):
            return samples
        seeds = [self.seed, zlib.crc32((self.prefix + key).encode())]
        random = np.random.default_rng(seeds)
        # What differs between the clips of one channel.
        clip = np.random.default_rng([*seeds, zlib.crc32(samples.tobytes())]) if shared else random
        draws = random.random(len(self.effects))
        chosen = {
            name
            for name, draw in zip(self.effects, draws, strict=True)
            if draw <= max(self.augment_share, draws.min())
        }
        samples = samples.astype(np.float32, copy=False)
        if chosen.intersection(_FILTERS):
            samples = _through_channel(samples, *self._channel(chosen, rate, random), clip)
        for name, effect in CHANNEL_EFFECTS.items():
            if name in chosen:
                samples = effect(samples, rate, random, clip)
        return samples

    def _channel(
        self, effects: set[str], rate: int, random: "np.random.Generator"
    ) -> tuple[Array, Array | None]:
        """The frequency response for speech, and the noise's spectrum relative to the speech's level."""
        size = _block_size(rate)
        response: Array = np.ones(size // 2 + 1, np.complex64)
        if "reverb" in effects:
            response = np.fft.rfft(_room(rate, size // 4 - 2 * _margin(size), random), size)
        if "eq" in effects:
            response *= _smooth_gains(size, rate, self.eq_decibels, random)
        noise = None
        if "noise" in effects:
            noise = _smooth_gains(size, rate, 5, random) * _octave_slope(size, rate) ** random.uniform(0, 1)
            noise *= 10 ** (-random.uniform(self.min_snr, self.max_snr) / 20) / np.sqrt(np.mean(noise**2))
        if "telephone" in effects:
            band = _telephone_band(size, rate)
            response, noise = response * band, None if noise is None else noise * band
        return response, noise


def _block_size(rate: int) -> int:
    return 4 << int(_RESPONSE_SECONDS * rate - 1).bit_length()


def _margin(size: int) -> int:
    """Samples that an equaliser, which has no delay, may ring for on either side."""
    return size // 64


@cache
def _hertz(size: int, rate: int) -> Array:
    return np.fft.rfftfreq(size, 1 / rate).astype(np.float32)


@cache
def _octave_slope(size: int, rate: int) -> Array:
    slope: Array = 1 / (1 + _hertz(size, rate) / 100)
    return slope


@cache
def _telephone_band(size: int, rate: int) -> Array:
    hertz = _hertz(size, rate).astype(np.float64).clip(1)
    band: Array = ((1 + (300 / hertz) ** 8) * (1 + (hertz / 3400) ** 48)) ** -0.5
    return band.astype(np.float32)


@cache
def _ripples(size: int, rate: int) -> Array:
    """Cosines over a scale that spaces them as the ear does, weaker as they get finer: (ripples, bins)."""
    place = np.log1p(_hertz(size, rate) / 300)
    orders = np.arange(1, _CURVE_KNOTS + 1)[:, None]
    ripples: Array = np.cos(np.pi * orders * place / place[-1]) / np.sqrt(orders)
    ripples /= np.sqrt(np.mean((ripples**2).sum(axis=0)))
    return ripples.astype(np.float32)


def _smooth_gains(size: int, rate: int, decibels: float, random: "np.random.Generator") -> Array:
    curve = random.standard_normal(_CURVE_KNOTS, np.float32) @ _ripples(size, rate)
    gains: Array = np.exp(curve * np.float32(decibels * np.log(10) / 20))
    return gains


def _room(rate: int, length: int, random: "np.random.Generator") -> Array:
    """An impulse response of unit energy: the direct sound, and then decaying noise."""
    seconds, direct_decibels = random.uniform(0.1, 0.5), random.uniform(0, 15)
    decay = np.exp(np.arange(length, dtype=np.float32) * np.float32(-np.log(1000) / (seconds * rate)))
    response: Array = random.standard_normal(length, np.float32) * decay
    response[: rate // 500] = 0
    response[0] = np.linalg.norm(response) * 10 ** (direct_decibels / 20)
    response /= np.linalg.norm(response)
    return response


def _through_channel(
    samples: Array, response: Array, noise: Array | None, random: "np.random.Generator"
) -> Array:
    """Overlap-save filtering, with the noise added to each block's spectrum. Silence stays silent."""
    size = 2 * (len(response) - 1)
    hop, lead = size - size // 4, size // 4 - _margin(size)
    count = -(-len(samples) // hop)
    padded = np.zeros(count * hop + size // 4, np.float32)
    padded[lead : lead + len(samples)] = samples
    blocks = np.lib.stride_tricks.sliding_window_view(padded, size)[::hop]
    level = float(np.linalg.norm(samples)) / len(samples) ** 0.5
    result = np.empty((count, hop), np.float32)
    for part in spans(count, _BLOCKS_AT_ONCE):
        spectra = np.fft.rfft(blocks[part], norm="ortho") * response
        if noise is not None:
            # Uniform numbers are the quickest to draw, and the transform makes them Gaussian.
            white = random.random((len(spectra), size + 2), np.float32) - 0.5
            spectra += white.view(np.complex64) * (noise * np.float32(level * 6**0.5))
        result[part] = np.fft.irfft(spectra, norm="ortho")[:, lead : lead + hop]
    return result.reshape(-1)[: len(samples)]
