"""The one spectral front end: frames, windows, spectra and filter banks, in Kaldi's style or HTK's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from spkrec.arrays import Array, spans
from spkrec.errors import NoSpeechError, require
from spkrec.settings import Settings, setting

EPSILON = float(np.finfo(np.float32).eps)
# A block's frames and spectra stay in a core's own cache.
_BLOCK_SAMPLES = 1 << 17

_WINDOWS: dict[str, Callable[[Array], Array]] = {
    "povey": lambda angle: (0.5 - 0.5 * np.cos(angle)) ** 0.85,
    "hamming": lambda angle: 0.54 - 0.46 * np.cos(angle),
    "hanning": lambda angle: 0.5 - 0.5 * np.cos(angle),
    "sine": lambda angle: np.sin(angle / 2),
    "blackman": lambda angle: 0.42 - 0.5 * np.cos(angle) + 0.08 * np.cos(2 * angle),
    "rectangular": np.ones_like,
}


@dataclass(frozen=True)
class SpectrumSettings(Settings):
    style: str = setting("kaldi", "whose conventions to follow", choices=("kaldi", "htk"))
    sample_frequency: float = setting(16000.0, "rate in Hz; other audio is resampled", low=1000, high=192000)
    frame_length: float = setting(25.0, "milliseconds", low=2, high=1000)
    frame_shift: float = setting(10.0, "milliseconds", low=1, high=1000)
    snip_edges: bool = setting(True, "keep only whole frames; false reflects the signal at its ends")
    dither: float = setting(0.0, "only 0: features are repeatable", low=0, high=0)
    remove_dc_offset: bool | None = setting(None, "subtract each frame's mean (kaldi: true, htk: false)")
    preemphasis_coefficient: float = setting(0.97, "within each frame", low=0, high=1)
    window_type: str | None = setting(None, "(kaldi: povey, htk: hamming)", choices=tuple(_WINDOWS))
    round_to_power_of_two: bool = setting(True, "pad frames with zeros for the FFT")
    use_power: bool | None = setting(None, "power, not magnitude, spectrum (kaldi: true, htk: false)")
    raw_energy: bool = setting(True, "take the energy before pre-emphasis and windowing")
    energy_floor: float = setting(0.0, "least energy of a frame", low=0)
    num_mel_bins: int = setting(23, "triangular filters", low=3, high=1024)
    low_freq: float = setting(20.0, "lower edge of the filters, in Hz", low=0)
    high_freq: float = setting(0.0, "upper edge in Hz; 0 or less counts down from half the rate")

    @property
    def is_htk(self) -> bool:
        return self.style == "htk"

    @property
    def rate(self) -> int:
        return round(self.sample_frequency)

    @property
    def frame_samples(self) -> int:
        return int(self.rate * self.frame_length / 1000)

    @property
    def shift_samples(self) -> int:
        return int(self.rate * self.frame_shift / 1000)

    @property
    def fft_size(self) -> int:
        return (
            1 << (self.frame_samples - 1).bit_length() if self.round_to_power_of_two else self.frame_samples
        )

    @property
    def band(self) -> tuple[float, float]:
        return self.low_freq, self.high_freq if self.high_freq > 0 else self.rate / 2 + self.high_freq

    def __post_init__(self) -> None:
        super().__post_init__()
        low, high = self.band
        require(
            low < high <= self.rate / 2, f"the band {low:g} to {high:g} Hz does not fit a rate of {self.rate}"
        )


class Frames(NamedTuple):
    """What every kind of feature gives: values (frames, dimensions), and a log energy per frame for the VAD."""

    values: Array
    log_energy: Array


def cut_frames(samples: Array, settings: SpectrumSettings) -> Array:
    """A view of the samples as overlapping rows."""
    length, shift = settings.frame_samples, settings.shift_samples
    count = (
        1 + (len(samples) - length) // shift if settings.snip_edges else (len(samples) + shift // 2) // shift
    )
    if count < 1:
        raise NoSpeechError(f"too short: {len(samples) / settings.rate:.3f} s is less than one frame")
    if not settings.snip_edges:
        samples = np.pad(samples, length, mode="symmetric")[length + shift // 2 - length // 2 :]
    step = samples.strides[0]
    return as_strided(samples, (count, length), (shift * step, step), writeable=False)


@cache
def _window(settings: SpectrumSettings) -> Array:
    shape = _WINDOWS[settings.window_type or ("hamming" if settings.is_htk else "povey")]
    return shape(np.linspace(0, 2 * np.pi, settings.frame_samples)).astype(np.float32)


def _energy(frames: Array) -> Array:
    energy: Array = np.einsum("ij,ij->i", frames, frames)
    return energy


def power_spectra(samples: Array, settings: SpectrumSettings) -> Iterator[Frames]:
    """Blocks of power spectra (frames, fft_size/2 + 1), with their log energies."""
    all_frames = cut_frames(samples, settings)
    length, size = settings.frame_samples, settings.fft_size
    remove_dc = not settings.is_htk if settings.remove_dc_offset is None else settings.remove_dc_offset
    # NumPy keeps to its fast float32 FFT only when it has a scale to apply, so the window undoes one.
    window = _window(settings) * np.float32(size)
    rows = max(1, _BLOCK_SAMPLES // size)
    padded = np.zeros((min(rows, len(all_frames)), size), np.float32)
    for block in spans(len(all_frames), rows):
        frames = all_frames[block].astype(np.float32, order="C")
        if remove_dc:
            frames -= np.einsum("ij->i", frames)[:, None] / length
        energy = _energy(frames)
        first = frames[:, 0] * (1 - settings.preemphasis_coefficient)
        flat = frames.reshape(-1)
        flat[1:] -= settings.preemphasis_coefficient * flat[:-1]
        frames[:, 0] = first
        windowed = padded[: len(frames)]
        np.multiply(frames, window, out=windowed[:, :length])
        if not settings.raw_energy:
            energy = _energy(windowed) / size**2
        parts = np.fft.rfft(windowed, norm="forward").view(np.float32)
        np.square(parts, out=parts)
        yield Frames(parts[:, ::2] + parts[:, 1::2], np.log(energy.clip(max(EPSILON, settings.energy_floor))))


def from_spectra(samples: Array, settings: SpectrumSettings, convert: Callable[[Frames], Array]) -> Frames:
    """Features that are a function of each block of power spectra."""
    blocks = [(convert(block), block.log_energy) for block in power_spectra(samples, settings)]
    return Frames(*map(np.concatenate, zip(*blocks, strict=True)))


def to_mel(hertz: Array) -> Array:
    mel: Array = 1127 * np.log1p(hertz / 700)
    return mel


@cache
def mel_filters(settings: SpectrumSettings) -> Array:
    """Triangles that are linear in mel: (fft_size/2 + 1, num_mel_bins)."""
    bins_per_hertz = settings.fft_size / settings.rate
    low, high = settings.band
    edges = np.linspace(*to_mel(np.array([low, high])), settings.num_mel_bins + 2)
    mel = to_mel(np.arange(settings.fft_size // 2 + 1) / bins_per_hertz)[:, None]
    filters: Array = (1 - np.abs(mel - edges[1:-1]) / (edges[1] - edges[0])).clip(0)
    filters[-1] = 0
    if settings.is_htk:
        filters[: max(1, int(low * bins_per_hertz + 1.5))] = 0
        filters[int(high * bins_per_hertz + 0.5) :] = 0
    require(
        filters.any(axis=0).all(), f"--num-mel-bins={settings.num_mel_bins} is too many: a filter is empty"
    )
    return filters.astype(np.float32)
