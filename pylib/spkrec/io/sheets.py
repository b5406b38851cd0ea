"""Lists as spreadsheets, pandas and R save them: with commas or semicolons, quotes and a header.

Keys and commands may hold commas and quotes too, so a list is taken for a sheet only on clear signs.
"""

import csv
import os
import re
from collections.abc import Iterable, Iterator

from spkrec.errors import SpkrecError, require
from spkrec.log import say

_SAMPLE_CHARACTERS = 1 << 14
_FIRST_DELIMITER = r'(?:"[^"]*"|[^\s",;]*)([,;])'
_QUOTED_KEY = r'(?:"[^"]*")+[ \t]'
_DECIMAL_COMMA = r"(?<![^;\n])(-?\d+),(\d+(?:[eE][-+]?\d+)?)(?![^;\n])"
_DECIMAL_POINT = r";-?\d+\.\d+(?![^;\n])"
# No key is called this, so beside it `file1` and `utt2` are columns' names too.
_SURE_COLUMN = "(?:label|score|llr|targettype|istarget)s?"
_COLUMN = (
    "(?:utt|utterance|spk|speaker|rec|reco|recording|seg|segment|session|model|enroll?|enroll?ment|test|trial"
    "|key|id|name|wav|audio|file|path|command|start|begin|end|stop|time|gender|sex|target|same|s)+"
)
_ORDERS = [("model|enrol", "test"), ("start|begin", "end|stop"), ("key|utt|rec", "path|command")]
_TITLE_LINES = 8


def _delimiter(lines: list[str]) -> str | None:
    if all(re.match(_QUOTED_KEY, line) for line in lines):
        return "\t" if "\t" in lines[0] else " "
    first = re.match(_FIRST_DELIMITER, lines[0])
    if first and all(first[1] in line for line in lines):
        # One word, a quoted key, or a key that would end in the delimiter or run on into a path.
        sign = rf'\S+$|"[^"]*"{first[1]}|[^\s,;]+{first[1]}[\s"/]'
        if any(re.match(sign, line) for line in lines):
            return first[1]
    return None


def _spaced(block: str, delimiter: str, name: str, first_line: int) -> str:
    """The same lines, with spaces between their cells."""
    if delimiter == ";" and not re.search(_DECIMAL_POINT, block):
        block = re.sub(_DECIMAL_COMMA, r"\1.\2", block)
    if '"' not in block and " " not in block:
        return block.replace(delimiter, " ")
    lines: list[str] = []
    rows = csv.reader(block.split("\n"), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in rows:
            if rows.line_num > len(lines) + 1:
                raise csv.Error("a quotation mark is not closed on its line")
            cells = [cell.strip() for cell in row if cell.strip()]
            if spaced_keys := [cell for cell in cells[:-1] or cells if " " in cell]:
                raise csv.Error(f"'{spaced_keys[0][:80]}' holds a space, but a key or a name is one word")
            lines.append(" ".join(cells))
    except csv.Error as error:
        raise SpkrecError(f"{name}:{first_line + len(lines)}: {error}") from None
    return "\n".join(lines)


def _is_header(line: str) -> bool:
    """All of its words name columns; or, between commas or semicolons, most of them do."""
    words = re.sub(r'[-_"()#]', "", line).lower().replace(",", " ").replace(";", " ").split()
    names = [word for word in words if not re.fullmatch(_SURE_COLUMN, word)]
    ending = "[12ab]?" if len(names) < len(words) else ""
    unknown = [word for word in names if len(word) > 30 or not re.fullmatch(_COLUMN + ending, word)]
    may_have_others = re.search("[,;]", line) and all(map(str.isalpha, unknown))
    return len(words) > 1 and len(unknown) < (len(words) / 2 if may_have_others else 1)


def _check_order(header: str, name: str) -> None:
    """Columns go by their places, so a header must not say otherwise."""
    orders = [*_ORDERS, ("utt", "spk|speaker")] if "utt2" in os.path.basename(name) else _ORDERS
    for first, second in orders:
        one, other = (re.search(rf"(?i)(?<![a-z])(?:{start})\w*", header) for start in (first, second))
        if one and other and other.start() < one.start():
            raise SpkrecError(f"{name}: its header has {other[0]} before {one[0]}; swap those columns")


def as_plain_list(blocks: Iterable[tuple[int, str]], name: str) -> Iterator[tuple[int, str]]:
    """Numbered blocks of lines, with white space between the fields, and a blank line for a header."""
    delimiter, is_first = None, True
    for first_line, block in blocks:
        if is_first and block.strip():
            is_first = False
            sample = block.lstrip()[:_SAMPLE_CHARACTERS].split("\n")
            if len(block) > _SAMPLE_CHARACTERS:
                sample = sample[:-1] or sample
            lines = [line.strip() for line in sample if line.strip(" \t,;")]
            if len(lines) > 1 and _is_header(lines[0]):
                header = lines.pop(0)
                _check_order(header, name)
                say(f"{name}: passed over the header `{header}`")
                block = block.replace(header, "", 1)
                delimiter = next((mark for mark in ";," if mark in header), None)
            for line in lines[1:_TITLE_LINES]:
                is_late_header = re.search("[,;]", line) and _is_header(line)
                require(not is_late_header, f"{name}: delete the title lines above its header, `{line}`")
            if lines and not delimiter:
                delimiter = _delimiter(lines)
        yield first_line, _spaced(block, delimiter, name, first_line) if delimiter else block
