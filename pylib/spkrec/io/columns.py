"""Text of millions of lines, to and from arrays, with no Python object for each word.

It is written by hand because reading is most of the time that scoring and evaluating take. Five million
trials and their scores take 1.4 s of one core here, 3.0 s with numpy.loadtxt, and 3.9 s with pandas and its
import. pyarrow takes 1.3 s, but installs over 150 MB and splits only at one given character, where lists mix
tabs and runs of spaces.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from spkrec.io.text import read_list_blocks, wrong_fields
from spkrec.numerics.arrays import Array

_BLOCK_CHARACTERS = 1 << 21
_UNUSUAL_SPACE = re.compile(r"[^\S \t\n]")
# Longer words are handled one at a time.
_WIDEST = 128
_MASKS = 255 * np.tri(_WIDEST + 1, _WIDEST, -1, np.uint8)
_HASH_FACTORS = np.full(_WIDEST // 8, 0x9E3779B97F4A7C15, np.uint64).cumprod()
_HASH_BITS = 18
# A decimal of so few digits is the quotient of two exact doubles.
_EXACT_DIGITS = 15
_POWERS = 10.0 ** np.arange(_EXACT_DIGITS + 2)
_GROUP = 10_000


class Column(NamedTuple):
    """One word of each line in a block of text."""

    name: str
    first_line: int
    text: bytes
    starts: Array
    lengths: Array

    def words(self, rows: Array | list[int]) -> list[str]:
        starts = self.starts[rows]
        ends = starts + self.lengths[rows]
        return [
            self.text[start:end].decode() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]

    def word(self, row: int) -> str:
        return self.words([row])[0]

    def place(self, row: int) -> str:
        earlier_lines = self.text.count(b"\n", 1, self.starts[row])
        return f"{self.name}:{self.first_line + earlier_lines}"

    def _padded(self, widest: int) -> Array:
        """Each word's first bytes, filled up with zeros, as a row of 64-bit cells."""
        width = min(widest, -(-self.lengths.max() // 8) * 8)
        windows = np.ndarray(len(self.text) - width, f"V{width}", self.text, strides=(1,))
        cells: Array = windows[self.starts].view(np.uint64).reshape(len(self.starts), -1)
        cells &= _MASKS[: width + 1, :width].copy().view(np.uint64).take(self.lengths, axis=0, mode="clip")
        return cells

    def codes(self, code_of: Callable[[str], int]) -> Array:
        """Each word's code. Words are looked up in order, but most repeats are not looked up again."""
        cells, rows = self._padded(_WIDEST), np.arange(len(self.starts))
        hashes: Array = reduce(np.add, map(np.multiply, cells.T, _HASH_FACTORS))
        slots: Array = (hashes >> (64 - _HASH_BITS)).view(np.int64)
        owners = np.empty(1 << _HASH_BITS, np.intp)
        owners[slots[::-1]] = rows[::-1]  # the last assignment stands, so a slot goes to its first row
        twins, differs = owners.take(slots), self.lengths >= _WIDEST
        for cell in cells.T:
            differs |= cell[twins] != cell
        np.copyto(twins, rows, where=differs)
        firsts, codes = np.flatnonzero(twins == rows), np.empty(len(rows), np.int32)
        codes[firsts] = list(map(code_of, self.words(firsts)))
        return codes.take(twins)

    def numbers(self) -> Array:
        """What `float` makes of each word, or NaN. Plain decimals are read together, place by place."""
        places = self._padded(_EXACT_DIGITS + 1).view(np.uint8).T[: self.lengths.max()].copy()
        is_negative = places[0] == ord("-")
        values = np.zeros(len(self.starts))
        digits, points, decimals = np.zeros((3, len(values)), np.uint8)
        for place in places:
            digit = place - ord("0")
            is_digit = (digit < 10).view(np.uint8)
            values *= 1 + 9 * is_digit
            values += digit * is_digit
            digits += is_digit
            points += place == ord(".")
            decimals += is_digit & points
        values /= _POWERS.take(decimals) * (1 - 2.0 * is_negative)
        is_plain = (digits + points + is_negative == self.lengths) & (points <= 1)
        others = np.flatnonzero(~is_plain | (digits == 0) | (digits > _EXACT_DIGITS))
        values[others] = list(map(_number, self.words(others)))
        return values


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan


def read_columns(name: str, layout: str, counts: Sequence[int]) -> Iterator[list[Column]]:
    """Blocks of a file whose lines all have one of `counts` of words, or none. `layout` is for messages."""
    count = 0
    for first_line, block in read_list_blocks(name, _BLOCK_CHARACTERS):
        spaced = block if block.isascii() else _UNUSUAL_SPACE.sub(" ", block)
        text = b"".join([b"\n", spaced.encode(), b"\n", bytes(_WIDEST)])
        characters = np.frombuffer(text, np.uint8)
        gaps = np.flatnonzero(characters[:-_WIDEST] <= ord(" "))
        line_ends = np.flatnonzero(characters.take(gaps) == ord("\n"))
        starts, lengths = gaps[:-1] + 1, np.diff(gaps) - 1
        if not lengths.all():  # blank lines, or runs of spaces
            line_ends = np.append(0, np.cumsum(lengths > 0))[line_ends]
            starts, lengths = starts[lengths > 0], lengths[lengths > 0]
        found = np.diff(line_ends)
        if not count and found.any():
            count = counts[int(np.argmax([np.count_nonzero(found == words) for words in counts]))]
        for row in np.flatnonzero((found != count) & (found != 0))[:1]:
            wanted = f"{count} fields, as on the other lines" if found[row] in counts else f"`{layout}`"
            raise wrong_fields(name, first_line + row, wanted, block.split("\n")[row])
        if len(starts):
            yield [
                Column(name, first_line, text, starts[index::count].copy(), lengths[index::count].copy())
                for index in range(count)
            ]


def encoded(words: Sequence[str], ending: str) -> Array:
    """For `joined`."""
    return np.array([(word + ending).encode() for word in words], bytes)


def _side_by_side(parts: Sequence[Array]) -> Array:
    """Byte strings, with the zeros that fill up each part left inside."""
    rows = np.empty(len(parts[0]), [("", part.dtype) for part in parts])
    for field, part in zip(rows.dtype.names or (), parts, strict=True):
        rows[field] = part
    return rows.view(f"S{rows.itemsize}")


def joined(parts: Sequence[Array]) -> bytes:
    """Arrays of byte strings as one text, row by row."""
    return _side_by_side(parts).tobytes().translate(None, b"\0")


@cache
def _digit_groups() -> tuple[Array, Array]:
    """The whole numbers to 9999, and their negatives; four decimals, with and without their final zeros."""
    wholes = np.arange(_GROUP).astype("S4")
    decimals = np.strings.zfill(wholes, 4)
    return np.append(wholes, b"-" + wholes), np.append(decimals, np.strings.rstrip(decimals, b"0"))


def formatted(values: Array) -> Array:
    """`%.8g` and a line's end, for `joined`. Values from 0.0001 to 9999 are spelt four digits at a time.

    A value within float64's rounding of a tie may go the other way than in printf.
    """
    sizes = np.abs(values, dtype=np.float64)
    unusual = np.flatnonzero(~((sizes >= 1e-4) & (sizes < _GROUP - 1)))
    sizes[unusual] = 1
    places = 7 - np.floor(np.log10(sizes)).astype(np.intp).clip(-4)
    rest = (np.rint(sizes * _POWERS.take(places)) * _POWERS.take(12 - places)).astype(np.int64)
    wholes, decimals = _digit_groups()
    parts = [np.full(len(values), b"\n")]
    only_zeros_follow = np.ones(len(values), bool)
    for _ in range(3):
        higher = rest // _GROUP
        group, rest = rest - higher * _GROUP, higher
        parts.append(decimals.take(group + _GROUP * only_zeros_follow))
        only_zeros_follow &= group == 0
    parts += [np.where(only_zeros_follow, b"", b"."), wholes.take(rest + _GROUP * (values < 0))]
    words = _side_by_side(parts[::-1])
    words[unusual] = [b"%.8g\n" % value for value in values[unusual].tolist()]
    return words
