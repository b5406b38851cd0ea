"""Features of recordings too long to hold: by overlapping pieces, and then in place."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from spkrec.features.cmvn import CmvnSettings, normalise, normalise_by
from spkrec.features.spectrum import TILE_FRAMES, Frames, SpectrumSettings, in_one_pass
from spkrec.numerics.arrays import Array, spans
from spkrec.numerics.threads import ordered_map

LONG_SAMPLES = 1 << 24  # 17 minutes at 16 kHz
LONG_FRAMES = 1 << 17
PIECE_SAMPLES = 1 << 21
_PIECE_FRAMES = 1 << 14

Chosen = TypeVar("Chosen", bound=SpectrumSettings)


class Samples(Protocol):
    """An array, or something that keeps its samples elsewhere and gives an array for a slice."""

    def __len__(self) -> int: ...

    def __getitem__(self, span: slice, /) -> Array: ...


def is_long(samples: Samples) -> bool:
    return len(samples) > LONG_SAMPLES


class Piece(NamedTuple):
    padded: slice  # its place in the whole, with the margins
    own: slice  # its place in `padded`, without them


def pieces(count: int, size: int, margin: int) -> Iterator[Piece]:
    """Own parts of `size` that cover range(count). The last takes the remainder too, so none is short."""
    starts = range(0, max(1, count - size + 1), size)
    for start in starts:
        stop = count if start == starts[-1] else start + size
        first = max(0, start - margin)
        yield Piece(slice(first, min(count, stop + margin)), slice(start - first, stop - first))


def aligned_pieces(count: int, step: int, rate: int) -> Iterator[Piece]:
    """Pieces of samples that start on multiples of `step`, with margins of a second or more."""
    size, margin = (-(-least // step) * step for least in (PIECE_SAMPLES, rate))
    return pieces(count, size, margin)


def joined(parts: Iterable[Frames]) -> Frames:
    """Grows in place, where concatenating would need twice the memory."""
    values, log_energy, width = bytearray(), bytearray(), 1
    for part in parts:
        values += part.values.astype(np.float32, copy=False).tobytes()
        log_energy += part.log_energy.astype(np.float32, copy=False).tobytes()
        width = part.values.shape[1]
    return Frames(np.frombuffer(values, np.float32).reshape(-1, width), np.frombuffer(log_energy, np.float32))


def in_pieces(feature: Callable[[Array, Chosen], Frames]) -> Callable[[Samples, Chosen], Frames]:
    """For any length, a feature with a row per frame shift that depends on under a second of samples."""

    def of_any_length(samples: Samples, settings: Chosen) -> Frames:
        if not is_long(samples):
            return feature(samples[:], settings)
        shift = settings.shift_samples

        def of_piece(piece: Piece) -> Frames:
            values, log_energy = feature(samples[piece.padded], settings)
            rows = slice(piece.own.start // shift, -(-piece.own.stop // shift))
            return Frames(values[rows], log_energy[rows])

        # Whole tiles give a row the bits that it would get in the whole.
        return joined(ordered_map(of_piece, aligned_pieces(len(samples), shift * TILE_FRAMES, settings.rate)))

    return of_any_length


def analyse_each(
    utterances: Sequence[Samples],
    settings: Chosen,
    feature: Callable[[Samples, Chosen], Frames],
    per_frame: bool,
) -> list[Frames]:
    """With `per_frame`, each row depends on its own frame alone, so short utterances can share one call."""

    def compute(samples: Samples) -> Frames:
        return feature(samples, settings)

    if per_frame and not any(map(is_long, utterances)):
        return in_one_pass([samples[:] for samples in utterances], settings, compute)
    return list(map(compute, utterances))


def select_in_place(frames: Array, kept: Array) -> Array:
    count = 0
    for block in spans(len(frames), _PIECE_FRAMES):
        rows = frames[block].compress(kept[block], axis=0)
        frames[count : count + len(rows)] = rows
        count += len(rows)
    return frames[:count]


def normalise_in_place(frames: Array, settings: CmvnSettings) -> Array:
    if settings.cmn == "none":
        return frames
    if settings.takes_whole_mean(len(frames)):
        blocks = [frames[block] for block in spans(len(frames), _PIECE_FRAMES)]
        mean = frames.mean(axis=0, dtype=np.float64)
        variance = np.sum([np.square(block - mean).sum(axis=0) for block in blocks], axis=0) / len(frames)
        for block in blocks:
            block[:] = normalise_by(block, mean, variance if settings.norm_vars else None, settings)
        return frames
    margin = max(settings.cmn_window, settings.min_cmn_window)
    # A piece is written only once the next has read its margin.
    place, waiting = frames[:0], frames[:0]
    for padded, own in pieces(len(frames), max(_PIECE_FRAMES, margin), margin):
        normalised = normalise(frames[padded], settings)[own]
        place[:] = waiting
        place, waiting = frames[padded][own], normalised
    place[:] = waiting
    return frames
