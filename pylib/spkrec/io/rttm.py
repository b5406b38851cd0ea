"""NIST's RTTM, `SPEAKER file channel start duration <NA> <NA> speaker <NA> <NA>`, and its UEM."""

import math
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from spkrec.diarization.turns import Turn
from spkrec.errors import SpkrecError, error_context, legible, require
from spkrec.io.text import read_lines

_OTHER_RECORDS = {
    *("SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH", "FILLER", "EDIT"),
    *("IP", "SU", "CB", "A/P", "SPKR-INFO"),
}
_EXAMPLE = "SPEAKER call 1 3.20 1.75 <NA> <NA> ann <NA> <NA>"
# What follows the speaker is often left out, or is followed by a comment.
_SPEAKER_FIELD = 7


def as_field(name: str) -> str:
    """A file's or speaker's name as one word, with accents in one of their two spellings."""
    return legible(re.sub(r"\s", "_", unicodedata.normalize("NFC", name)))


def _records(name: str) -> Iterator[tuple[str, list[str]]]:
    """Each line's place and fields, but for comments."""
    for number, line in read_lines(name):
        if not line.startswith((";", "#")):
            yield f"{name}:{number}", line.split()


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    require(0 <= seconds < math.inf, f"'{text}' is not a time in seconds, such as 1.25")
    return seconds


def _turn(fields: list[str]) -> Turn:
    if fields[0].upper() != "SPEAKER" or len(fields) <= _SPEAKER_FIELD:
        found = " ".join(fields)[:80]
        raise SpkrecError(f"expected ten fields with spaces between, as in '{_EXAMPLE}', but found {found!r}")
    speaker, *rest = fields[_SPEAKER_FIELD:]
    is_one_word = not rest or re.fullmatch(r"<?n/?a>?|[;#].*|[-+.\d]+(e-?\d+)?", rest[0], re.IGNORECASE)
    require(is_one_word, f"a speaker's name cannot hold a space, as '{' '.join([speaker, *rest[:1]])}' does")
    start = _seconds(fields[3])
    return Turn(start, start + _seconds(fields[4]), as_field(speaker))


def read_rttm(name: str) -> dict[str, list[Turn]]:
    """Each recording's turns, in order of time. Records of other types are passed over."""
    turns = defaultdict(list)
    for place, fields in _records(name):
        if fields[0].upper() not in _OTHER_RECORDS:
            with error_context(place):
                turn = _turn(fields)
            turns[as_field(fields[1])].append(turn)
    return {recording: sorted(turns[recording]) for recording in sorted(turns)}


def read_uem(name: str) -> dict[str, list[tuple[float, float]]]:
    """The stretches of each recording that are to be scored, from lines of `file channel start end`."""
    stretches = defaultdict(list)
    for place, fields in _records(name):
        with error_context(place):
            require(len(fields) == 4, "expected four fields with spaces between, as in 'call 1 0.00 62.50'")
            start, end = map(_seconds, fields[2:])
            require(start < end, f"a stretch cannot run from {start:g} s to {end:g} s")
        stretches[as_field(fields[0])].append((start, end))
    return dict(stretches)


def rttm_lines(recording: str, turns: Iterable[Turn]) -> Iterator[str]:
    for start, end, speaker in turns:
        times = f"{start:.3f} {end - start:.3f}"
        yield f"SPEAKER {as_field(recording)} 1 {times} <NA> <NA> {as_field(speaker)} <NA> <NA>"


def recording_ids(paths: Iterable[str]) -> dict[str, str]:
    """Each file's id in RTTM, which is its stem."""
    path_of: dict[str, str] = {}
    for path in paths:
        stem = as_field(os.path.splitext(os.path.basename(path))[0])
        other = path_of.setdefault(stem, path)
        require(other == path, f"{other} and {path} would both be called {stem} in RTTM; rename one")
    return {path: stem for stem, path in path_of.items()}
