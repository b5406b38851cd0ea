"""The one spectral front end: frames, windows, spectra and filter banks, in Kaldi's style or HTK's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from spkrec.errors import NoSpeechError, require
from spkrec.limits import named
from spkrec.numerics.arrays import Array, short_rows, spans
from spkrec.settings import Settings, setting

EPSILON = float(np.finfo(np.float32).eps)
# A block's frames and spectra stay in the cache, and most utterances are one block.
_BLOCK_SAMPLES = 1 << 18
# A multiple of the rows that BLAS kernels take at once, so that a product in tiles is as fast as a whole one.
TILE_FRAMES = 24

WINDOWS: dict[str, Callable[[Array], Array]] = {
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
    window_type: str | None = setting(None, "(kaldi: povey, htk: hamming)", choices=tuple(WINDOWS))
    round_to_power_of_two: bool = setting(True, "pad frames with zeros for the FFT")
    use_power: bool | None = setting(None, "power, not magnitude, spectrum (kaldi: true, htk: false)")
    raw_energy: bool = setting(True, "take the energy before pre-emphasis and windowing")
    energy_floor: float = setting(0.0, "least energy of a frame", low=0)
    num_mel_bins: int = setting(23, "triangular filters", low=3, high=1024)
    frequency_scale: str = setting("mel", "on which the filters are evenly spaced", choices=("mel", "linear"))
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
    """What every kind of feature gives: values (frames, dimensions), and log energies for the VAD."""

    values: Array
    log_energy: Array


def _overlapping(samples: Array, length: int, shift: int) -> Array:
    step = samples.itemsize
    return np.ndarray(
        (1 + (len(samples) - length) // shift, length), samples.dtype, samples, 0, (shift * step, step)
    )


def _framed_span(samples: Array, settings: SpectrumSettings) -> tuple[Array, int]:
    """The samples from the first frame's start, and the number of frames."""
    length, shift = settings.frame_samples, settings.shift_samples
    count = (
        1 + (len(samples) - length) // shift if settings.snip_edges else (len(samples) + shift // 2) // shift
    )
    if count < 1:
        raise NoSpeechError(f"too short: {len(samples) / settings.rate:.3f} s is less than one frame")
    if not settings.snip_edges:
        samples = np.pad(samples, length, mode="symmetric")[length + shift // 2 - length // 2 :]
    return np.ascontiguousarray(samples), count


def cut_frames(samples: Array, settings: SpectrumSettings) -> Array:
    """A view of the samples as overlapping rows."""
    span, count = _framed_span(samples, settings)
    return _overlapping(span, settings.frame_samples, settings.shift_samples)[:count]


@cache
def _window(settings: SpectrumSettings) -> Array:
    shape = WINDOWS[settings.window_type or ("hamming" if settings.is_htk else "povey")]
    window = shape(np.linspace(0, 2 * np.pi, settings.frame_samples))
    # NumPy keeps to its fast float32 FFT only when it has a scale to apply, so the window undoes one.
    return np.pad(window * settings.fft_size, (0, settings.fft_size - len(window))).astype(np.float32)


@cache
def _averaging(length: int, wanted: bool) -> Array:
    return np.full(length, wanted / length)


def _windowed(span: Array, settings: SpectrumSettings, padded: Array) -> Array:
    """Fill `padded` with the span's frames, ready for the FFT, and return their energies.

    Pre-emphasis runs once over the samples rather than over each overlapping frame; a frame's mean and its
    first sample are put right afterwards.
    """
    length, shift, emphasis = settings.frame_samples, settings.shift_samples, settings.preemphasis_coefficient
    emphasised = span.astype(np.float32)
    exact = _overlapping(emphasised.astype(np.float64), length, shift)
    remove_dc = not settings.is_htk if settings.remove_dc_offset is None else settings.remove_dc_offset
    mean = np.vecdot(exact, _averaging(length, remove_dc))
    emphasised[1:] -= emphasis * emphasised[:-1]
    offset = ((1 - emphasis) * mean).astype(np.float32)[:, None]
    first = (1 - emphasis) * (exact[:, 0] - mean)
    with short_rows():
        np.subtract(_overlapping(emphasised, length, shift), offset, out=padded[:, :length])
        padded[:, 0] = first
        padded *= _window(settings)
    energy: Array = (
        np.vecdot(exact, exact) - length * mean**2
        if settings.raw_energy
        else np.vecdot(padded, padded) / settings.fft_size**2
    )
    return energy


def power_spectra(samples: Array, settings: SpectrumSettings) -> Iterator[Frames]:
    """Blocks of power spectra (frames, fft_size/2 + 1), with their log energies."""
    samples, count = _framed_span(samples, settings)
    length, shift, size = settings.frame_samples, settings.shift_samples, settings.fft_size
    rows = TILE_FRAMES * max(1, _BLOCK_SAMPLES // (size * TILE_FRAMES))
    padded = np.empty((min(rows, count), size), np.float32)
    padded[:, length:] = 0
    for block in spans(count, rows):
        frames = padded[: block.stop - block.start]
        energy = _windowed(samples[block.start * shift : (block.stop - 1) * shift + length], settings, frames)
        parts = np.fft.rfft(frames, norm="forward").view(np.float32).reshape(-1)
        np.square(parts, out=parts)
        power = (parts[::2] + parts[1::2]).reshape(len(frames), -1)
        yield Frames(power, np.log(np.maximum(energy, max(EPSILON, settings.energy_floor)), dtype=np.float32))


def from_spectra(samples: Array, settings: SpectrumSettings, convert: Callable[[Frames], Array]) -> Frames:
    """Features that are a function of each block of power spectra."""
    blocks = [(convert(block), block.log_energy) for block in power_spectra(samples, settings)]
    return Frames(*blocks[0]) if len(blocks) == 1 else Frames(*map(np.concatenate, zip(*blocks, strict=True)))


def tiled_product(frames: Array, matrix: Array) -> Array:
    """frames @ matrix, with the same bits in a row whatever tiles come before or after its own.

    BLAS rounds a row by its place in the product and by the product's size, so every call gets one full tile.
    """
    whole, size = len(frames) - len(frames) % TILE_FRAMES, frames.shape[1]
    tiles = np.empty((-(-len(frames) // TILE_FRAMES), TILE_FRAMES, matrix.shape[1]), np.float32)
    np.matmul(frames[:whole].reshape(-1, TILE_FRAMES, size), matrix, out=tiles[: whole // TILE_FRAMES])
    if whole < len(frames):
        last = np.zeros((TILE_FRAMES, size), np.float32)
        last[: len(frames) - whole] = frames[whole:]
        np.matmul(last, matrix, out=tiles[-1])
    return tiles.reshape(-1, matrix.shape[1])[: len(frames)]


def in_one_pass(
    utterances: list[Array], settings: SpectrumSettings, convert: Callable[[Array], Frames]
) -> list[Frames]:
    """Features that depend on their frame alone, for short utterances joined so that they share each call.

    Each utterance starts a tile. So if `convert` multiplies by `tiled_product`, an utterance gets the same
    bits as it would alone, and a table does not depend on how it was shared out among jobs.
    """
    if len(utterances) < 2 or not settings.snip_edges:
        return list(map(convert, utterances))
    shift, counts = settings.shift_samples, [_framed_span(samples, settings)[1] for samples in utterances]
    tiles = [-(-len(samples) // (shift * TILE_FRAMES)) for samples in utterances]
    starts = TILE_FRAMES * np.cumsum([0, *tiles])
    joined = np.zeros(starts[-1] * shift, np.result_type(*{samples.dtype for samples in utterances}))
    for start, samples in zip(starts, utterances, strict=False):
        joined[start * shift :][: len(samples)] = samples
    values, log_energy = convert(joined)
    own = (slice(start, start + count) for start, count in zip(starts, counts, strict=False))
    return [Frames(values[rows], log_energy[rows]) for rows in own]


def _to_scale(hertz: Array, settings: SpectrumSettings) -> Array:
    return hertz if settings.frequency_scale == "linear" else np.log1p(hertz / 700)


def filter_corners(settings: SpectrumSettings) -> Array:
    """The filters' edges and centres in Hz."""
    low, high = _to_scale(np.array(settings.band), settings)
    corners = np.linspace(low, high, settings.num_mel_bins + 2)
    return corners if settings.frequency_scale == "linear" else 700 * np.expm1(corners)


@cache
def mel_filters(settings: SpectrumSettings) -> Array:
    """Triangles that are straight on the frequency scale: (fft_size/2 + 1, num_mel_bins)."""
    bins_per_hertz = settings.fft_size / settings.rate
    low, high = settings.band
    edges = _to_scale(filter_corners(settings), settings)
    mel = _to_scale(np.arange(settings.fft_size // 2 + 1) / bins_per_hertz, settings)[:, None]
    filters: Array = (1 - np.abs(mel - edges[1:-1]) / (edges[1] - edges[0])).clip(0)
    filters[-1] = 0
    if settings.is_htk:
        filters[: max(1, int(low * bins_per_hertz + 1.5))] = 0
        filters[int(high * bins_per_hertz + 0.5) :] = 0
    require(
        filters.any(axis=0).all(),
        f"{named('num_mel_bins', settings.num_mel_bins)} is too many: a filter is empty",
    )
    return filters.astype(np.float32)
