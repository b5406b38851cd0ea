"""What a table or a model was made from, and the utterances that a table has lost.

An origin lists the tools that led from audio to the table, with their settings and their models' checksums.
A model keeps its training data's origin in its header. An archive's origin is the file ARCHIVE.origin, so it
follows any script that points into the archive. Lost utterances are the lines `key cause` of TABLE.lost.
"""

import json
import os
import zlib
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from spkrec.errors import SpkrecError
from spkrec.io.files import exists, is_input_pipe, open_file
from spkrec.io.text import read_map, write_lines, write_map

# A training set may differ from a test set in these.
_TRAINING_SETTINGS = ("channel", "subsample", "augmentation", "order", "frame_weight", "relevance")
_MARKED_BYTES = 4096


class Step(NamedTuple):
    tool: str
    settings: dict[str, Any]
    model_file: str = ""
    model_checksum: int | None = None


Origin = tuple[Step, ...]


def as_json(origin: Origin) -> list[dict[str, Any]]:
    return [step._asdict() for step in origin]


def from_json(steps: Any) -> Origin:
    """An origin that cannot be read is unknown, as that of another toolkit's table is."""
    with suppress(TypeError):
        origin = tuple(Step(**step) for step in steps)
        if all(isinstance(step.settings, dict) and isinstance(step.model_file, str) for step in origin):
            return origin
    return ()


def difference(trained: Origin, given: Origin, also: Collection[str] = ()) -> str:
    """How a table differs from a model's training data, as far back as both are known; empty if it does not.

    `also` names the training settings that must agree too.
    """
    for then, now in zip(reversed(trained), reversed(given), strict=False):
        if then.model_checksum != now.model_checksum:
            return f"it comes from {_source(now)}, and the training data from {_source(then)}"
        if then.tool != now.tool:
            break  # several tools in a row may do what another does alone
        for name, value in then.settings.items():
            must_agree = name in also or name not in _TRAINING_SETTINGS
            if must_agree and now.settings.get(name, value) != value:
                flag = f"--{name.replace('_', '-')}"
                own = f"{flag}={now.settings[name]}"
                return f"{now.tool} had {own} for it, and {flag}={value} for the training data"
    return ""


def _source(step: Step) -> str:
    return f"{step.model_file} (checksum {step.model_checksum})" if step.model_file else step.tool


def is_plain_table(name: str) -> bool:
    """Whether a table is a file, beside which others can lie."""
    return name not in ("-", "/dev/stdin", "/dev/stdout") and not is_input_pipe(name) and os.path.isfile(name)


def _mark(archive: str) -> list[int]:
    """Tells an archive from one that another program has since written in its place."""
    with open(archive, "rb") as stream:
        return [os.path.getsize(archive), zlib.crc32(stream.read(_MARKED_BYTES))]


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(path)


def write_origin(archive: str, origin: Origin) -> None:
    if origin:
        write_lines(f"{archive}.origin", [json.dumps({"archive": _mark(archive), "steps": as_json(origin)})])
    else:
        _remove(f"{archive}.origin")


def _read_origin(archive: str) -> Origin:
    if exists(f"{archive}.origin"):
        with (
            suppress(ValueError, LookupError, TypeError, RecursionError),
            open_file(f"{archive}.origin") as stream,
        ):
            content = json.load(stream)
            if content["archive"] == _mark(archive):
                return from_json(content["steps"])
    return ()


def read_origin(archives: Iterable[str]) -> Origin:
    """The origin that the archives share; unknown if they have different ones."""
    shared: Origin = ()
    for archive in archives:
        origin = _read_origin(archive) if is_plain_table(archive) else ()
        if not origin or difference(shared, origin):
            return ()
        shared = shared or origin
    return shared


def write_lost(table: str, lost: Mapping[str, str]) -> None:
    if lost:
        write_map(f"{table}.lost", lost)
    else:
        _remove(f"{table}.lost")


def read_lost(table: str) -> dict[str, str]:
    """Each lost utterance's cause."""
    return read_map(f"{table}.lost") if is_plain_table(table) and exists(f"{table}.lost") else {}


def require_alike(model: str, trained: Origin, table: str, given: Origin, also: Collection[str] = ()) -> None:
    if fault := difference(trained, given, also):
        raise SpkrecError(f"{table} does not belong with {model}: {fault}")
