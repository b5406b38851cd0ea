"""Kaldi's table specifiers, and the values of an scp file."""

import re
from typing import NamedTuple

from spkrec.errors import SpkrecError, require
from spkrec.io.files import is_input_pipe

_FLAGS = ("s", "cs", "o", "p", "bg", "f")
_OPTIONS = {"ark", "scp", "t", "b", *_FLAGS, *(f"n{flag}" for flag in _FLAGS)}
_RANGED = re.compile(r"(.*)\[([0-9:,]*)\]")
_RANGE = re.compile(r"([0-9]{1,10}):([0-9]{1,10})")


class Specifier(NamedTuple):
    archive: str | None
    script: str | None
    flags: frozenset[str]

    @property
    def name(self) -> str:
        return self.archive or self.script or ""


def parse_specifier(text: str, *, for_writing: bool = False) -> Specifier:
    head, _, target = text.partition(":")
    options = [option.strip() for option in head.split(",")]
    kinds = [option for option in options if option in ("ark", "scp")]
    require(kinds and target, f"'{text}' is not a table specifier; write ark:FILE or scp:FILE")
    flags: set[str] = set()
    for option in options:
        require(option in _OPTIONS, f"'{text}': unknown option '{option}'")
        flags.discard("t" if option == "b" else option.removeprefix("n"))
        flags.add(option)
    if len(kinds) == 1:
        archive, script = (target, None) if kinds == ["ark"] else (None, target)
        return Specifier(archive, script, frozenset(flags))
    require(for_writing, f"'{text}': a table is read from either ark: or scp:")
    archive, _, script = target.partition(",")
    require(kinds == ["ark", "scp"] and archive and script, f"'{text}': write ark,scp:ARCHIVE,SCRIPT")
    require(archive != script, f"'{text}': the archive and the script need different names")
    require(archive != "-" and not archive.startswith("|"), f"'{text}': a script can only point into a file")
    return Specifier(archive, script, frozenset(flags))


class Location(NamedTuple):
    """Where an scp line says that its object is."""

    name: str
    offset: int | None
    ranges: tuple[slice, ...]


def parse_location(value: str) -> Location:
    if is_input_pipe(value):
        return Location(value, None, ())
    ranges: tuple[slice, ...] = ()
    if value.endswith("]") and (match := _RANGED.fullmatch(value)):
        value, parts = match.groups()
        require(parts.count(",") < 2, f"the range [{parts}] has more than two parts")
        ranges = tuple(map(_parse_range, parts.split(",")))
    name, _, offset = value.rpartition(":")
    if name and offset.isdecimal() and len(offset) < 19:
        return Location(name, int(offset), ranges)
    return Location(value, None, ranges)


def _parse_range(text: str) -> slice:
    if text in ("", ":"):
        return slice(None)
    match = _RANGE.fullmatch(text)
    if not match or int(match[1]) > int(match[2]):
        raise SpkrecError(f"'{text}' is not a range; write FIRST:LAST, both included")
    return slice(int(match[1]), int(match[2]) + 1)
