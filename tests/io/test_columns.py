"""The array parser and formatter, against Python's own `split`, `float` and `%`."""

from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from spkrec.errors import SpkrecError
from spkrec.io import columns


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(columns, "_BLOCK_CHARACTERS", 3000)


@pytest.mark.parametrize("hash_bits", [1, 18])
def test_words_are_numbered_in_order_even_when_hashes_collide(monkeypatch, hash_bits):
    monkeypatch.setattr(columns, "_HASH_BITS", hash_bits)
    random = np.random.default_rng(0)
    words = ["x" * length + end for length in (0, 6, 7, 8, 15, 126, 127, 128, 300) for end in "abé語"]
    gaps, ends = [" ", "\t", "  ", " \u00a0"], ["\n", "\r\n", " \n", "\n\n\t", "\r", "\n\ufeff"]
    text = "".join(random.choice(part) for _ in range(2000) for part in (words, gaps, words, ends)) + "a b"
    Path("text").write_bytes(text.encode("utf-8-sig"))
    blocks = list(columns.read_columns("text", "one two", [2]))
    assert len(blocks) > 10
    for index in range(2):
        expected, code_of = text.replace("\ufeff", "").split()[index::2], defaultdict(count().__next__)
        codes = np.concatenate([block[index].codes(code_of.__getitem__) for block in blocks])
        assert list(code_of) == list(dict.fromkeys(expected))
        assert codes.tolist() == [code_of[word] for word in expected]


@pytest.mark.parametrize("bad", ["a", "a b c", "a\nb", "a b c\nd"])
def test_a_line_of_another_length_is_named(bad):
    Path("text").write_text("a b\n\n" * 1000 + f"{bad}\na b\n")
    with pytest.raises(SpkrecError, match="text:2001: expected `one two`"):
        list(columns.read_columns("text", "one two", [2]))


def test_a_word_knows_its_line():
    Path("text").write_text("\n" + "a b\n\n" * 1000)
    blocks = columns.read_columns("text", "one two", [2])
    places = [first.place(row) for first, _ in blocks for row in range(len(first.starts))]
    assert places == [f"text:{number}" for number in range(2, 2002, 2)]


def values():
    random = np.random.default_rng(0)
    edges = [0, 1, 10, 100, 1e-4, 0.99999999e-4, 0.001, 0.999999999, 9998.99999, 9999.99999, 1e9, 1.5, 1e-300]
    spread = random.normal(size=5000) * 10.0 ** random.integers(-7, 8, 5000)
    return np.concatenate([edges, np.negative(edges), spread, spread.round(3)])


def test_numbers_are_read_exactly_as_float_reads_them():
    words = [form % value for value in values() for form in ("%.8g", "%.3f", "%.15g", "%.17g")]
    words += ["+1", ".5", "-.5", "5.", "007", "1E3", "inf", "999999999999999", "9999999999999999"]
    bad = ["-", ".", "1.2.3", "1-2", "--1", "1,5", "é", "1" * 15 + "x", "1" * 16 + "x"]
    Path("text").write_text("\n".join(words + bad), "utf-8")
    found = np.concatenate([column.numbers() for (column,) in columns.read_columns("text", "one", [1])])
    np.testing.assert_array_equal(found, [*map(float, words), *[np.nan] * len(bad)])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_numbers_are_written_as_printf_writes_them(dtype):
    numbers = values().astype(dtype)
    written = columns.joined([columns.formatted(numbers)]).decode()
    assert written.splitlines() == [f"{value:.8g}" for value in numbers.tolist()]
