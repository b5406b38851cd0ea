"""Decoded audio of any length: in memory if it is short, and otherwise in a temporary file."""

import os
import weakref
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO

import numpy as np

from spkrec.errors import error_context
from spkrec.features import pieces
from spkrec.features.pieces import Samples
from spkrec.io.audio import AudioSettings, read_blocks
from spkrec.numerics.arrays import Array, spans


class _SampleFile:
    """It has no name, so it goes with the last reference to it, or with the process. Threads may share it."""

    def __init__(self, blocks: Iterator[Array], dtype: np.dtype) -> None:
        from tempfile import TemporaryFile, gettempdir

        self._file, self._dtype, self._count = TemporaryFile(), dtype, 0  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for block in blocks:
            with error_context(f"its decoded copy in {gettempdir()} (set TMPDIR to move it)"):
                self._file.write(np.ascontiguousarray(block).data)
                self._file.flush()
            self._count += len(block)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, span: slice) -> Array:
        start, stop, _ = span.indices(self._count)
        samples = np.empty(max(0, stop - start), self._dtype)
        for block in spans(len(samples), pieces.LONG_SAMPLES):  # one call reads 2 GB at most
            os.preadv(self._file.fileno(), [samples[block].data], (start + block.start) * samples.itemsize)
        return samples


class _Stretch:
    def __init__(self, whole: Samples, places: range) -> None:
        self._whole, self._places = whole, places

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, span: slice) -> Array:
        places = self._places[span]
        return self._whole[places.start : places.stop]


def _collected(blocks: Iterator[Array]) -> Samples:
    held: list[Array] = []
    count = 0
    for block in blocks:
        held.append(block)
        count += len(block)
        if count > pieces.LONG_SAMPLES:
            return _SampleFile(chain(held, blocks), block.dtype)
    return held[0] if len(held) == 1 else np.concatenate(held or [np.empty(0, np.float32)])


def load_samples(stream: IO[bytes], rate: int, settings: AudioSettings) -> Samples:
    """An array unless `is_long`. The whole stream has been read and checked, and may be closed."""
    return _collected(read_blocks(stream, rate, settings, pieces.LONG_SAMPLES))


def stretch(samples: Samples, span: slice) -> Samples:
    """samples[span], which stays out of memory if it is long."""
    part = _Stretch(samples, range(len(samples))[span])
    return part if pieces.is_long(part) else samples[span]


def middle_of(samples: Samples) -> Array:
    """All of them, unless they are long."""
    start = max(0, (len(samples) - pieces.LONG_SAMPLES) // 2)
    return samples[start : start + pieces.LONG_SAMPLES]


def spliced(samples: Samples, stretches: list[slice]) -> Samples:
    """The stretches end to end, which stay out of memory if they are long."""
    parts = (_Stretch(samples, range(len(samples))[span]) for span in stretches)
    return _collected(part[span] for part in parts for span in spans(len(part), pieces.PIECE_SAMPLES))


def transformed(samples: Samples, function: Callable[[Array], Array]) -> Samples:
    """Long samples are changed a piece at a time, each as if it stood alone."""
    if not pieces.is_long(samples):
        return function(samples[:])
    parts = pieces.pieces(len(samples), pieces.PIECE_SAMPLES, 0)
    return _collected(function(samples[part.padded]) for part in parts)
