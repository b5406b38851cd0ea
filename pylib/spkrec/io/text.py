"""Text files that users write: UTF-8, with or without a BOM, with any line ending."""

import io
from collections.abc import Iterable, Iterator, Mapping

from spkrec.errors import SpkrecError, require
from spkrec.io.files import reading, writing
from spkrec.io.sheets import as_plain_list

MAX_LINE_CHARACTERS = 1 << 24
_CHUNK_CHARACTERS = 1 << 18


def read_blocks(name: str, size: int) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, of about `size` characters, each with the number of its first line."""
    advice = f"{name}: not UTF-8 text; save it as UTF-8"
    number = 1
    with reading(name) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8-sig")
        try:
            while start := text.read(size):
                rest = text.readline(MAX_LINE_CHARACTERS)
                # Files joined with `cat` keep their BOMs.
                block = (start + rest).replace("\n\ufeff", "\n").removesuffix("\n")
                require("\0" not in block, advice)
                last = number + block.count("\n")
                require(
                    len(rest) < MAX_LINE_CHARACTERS,
                    f"{name}:{last}: the line is over 16 million characters long",
                )
                yield number, block.removeprefix("\ufeff")
                number = last + 1
        except UnicodeDecodeError:
            raise SpkrecError(advice) from None
        finally:
            text.detach()


def read_list_blocks(name: str, size: int) -> Iterator[tuple[int, str]]:
    """`read_blocks` for a list of fields, which a spreadsheet may have saved."""
    return as_plain_list(read_blocks(name, size), name)


def wrong_fields(name: str, number: int, wanted: str, line: str) -> SpkrecError:
    advice = "; if it is a title or a header, delete it" if number == 1 else ""
    return SpkrecError(f"{name}:{number}: expected {wanted}, but found {line.strip()[:80]!r}{advice}")


def read_lines(name: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, stripped, without the blank ones."""
    for first, block in read_blocks(name, _CHUNK_CHARACTERS):
        for number, line in enumerate(block.split("\n"), first):
            if stripped := line.strip():
                yield number, stripped


def read_pairs(name: str, fields: int | None = None) -> Iterator[tuple[int, str, str]]:
    """Each line's number, key and the rest. `fields` is how many words the rest must have."""
    splits, count = (1, 2) if fields is None else (-1, 1 + fields)
    for first, block in read_list_blocks(name, _CHUNK_CHARACTERS):
        for number, line in enumerate(map(str.strip, block.split("\n")), first):
            if len(words := line.split(None, splits)) == count:
                yield number, words[0], words[1] if count == 2 else " ".join(words[1:])
            elif words:
                wanted = "a key and a value" if fields is None else f"{count} fields"
                raise wrong_fields(name, number, f"{wanted}, separated by spaces or tabs", line)


def read_map(name: str, fields: int | None = None) -> dict[str, str]:
    """A file of `key value` lines, such as wav.scp or utt2spk."""
    values: dict[str, str] = {}
    for number, key, value in read_pairs(name, fields):
        if key in values:
            raise SpkrecError(f"{name}:{number}: duplicate key {key}")
        values[key] = value
    return values


def read_keys(names: Iterable[str]) -> set[str]:
    """The first word of every line of some files."""
    return {line.split()[0] for name in names for _, line in read_lines(name)}


def aligned(rows: list[list[str]]) -> list[str]:
    """Lines for a terminal, with each column as wide as its widest cell."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def write_lines(name: str, lines: Iterable[str]) -> None:
    with writing(name) as stream:
        stream.writelines(f"{line}\n".encode() for line in lines)


def write_map(name: str, values: Mapping[str, str]) -> None:
    """Write in Kaldi's order: code points sort as UTF-8's bytes do in the C locale."""
    write_lines(name, (f"{key} {values[key]}" for key in sorted(values)))
