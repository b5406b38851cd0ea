"""The array type, and ways to cut work into blocks."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Entry = tuple[str, Array]  # of a table
Item = TypeVar("Item")

# Squares of larger numbers, once summed, overflow float32.
LARGEST_VALUE = 1e15
TOO_LARGE = "it holds a value beyond 1e15, which cannot be real data"

# Freeing one large, untouched block teaches glibc's malloc to keep blocks up to that size. Without it, each
# temporary array goes back to the kernel and is faulted in again, which costs more than the arithmetic.
bytes(31 << 20)


def spans(count: int, size: int) -> Iterator[slice]:
    """Slices of at most `size` that cover range(count)."""
    for start in range(0, count, size):
        yield slice(start, min(start + size, count))


def evenly_spaced(count: int, at_most: int) -> Array:
    """Indices that spread over range(count)."""
    taken = min(count, at_most)
    return np.arange(taken) * count // max(taken, 1)


def spread(items: Sequence[Item], at_most: int) -> list[Item]:
    """Some of the items, evenly spaced."""
    return [items[index] for index in evenly_spaced(len(items), at_most)]


def positions(names: Sequence[str], among: Sequence[str]) -> Array:
    """Each name's index, or -1."""
    position = {name: index for index, name in enumerate(among)}
    return np.array([position.get(name, -1) for name in names], np.int32)


@contextmanager
def short_rows() -> Iterator[None]:
    """For arithmetic on short rows, which NumPy would otherwise copy into its buffer first."""
    with np.errstate():
        np.setbufsize(16)
        yield


def fingerprint(*arrays: Array) -> int:
    """A 32-bit checksum that tells one model from another, and a damaged one from a whole one."""
    checksum = 0
    for array in arrays:
        checksum = zlib.crc32(np.ascontiguousarray(array).reshape(-1).data, checksum)
    return checksum
