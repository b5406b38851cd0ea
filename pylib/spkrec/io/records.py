"""What a command read and wrote, so that a rerun can tell whether it still stands.

Every file that a tool opens is noted here with its size, modification time and inode. A record is those
notes, with the command. It stands while the command is the same and no noted file has changed.
"""

import json
import os
import stat
import sys

Signature = list[int] | None
# Beside a stage's records: every file that its jobs have written, in any run.
OUTPUTS = "outputs"

_noted: dict[str, Signature] | None = None
_command: list[str] | None = None
_outputs: set[str] = set()


def signature(path: str) -> Signature:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return [] if stat.S_ISCHR(status.st_mode) else [status.st_size, status.st_mtime_ns, status.st_ino]


def start_noting(command: list[str]) -> None:
    global _noted, _command
    _noted, _command = {}, command
    _outputs.clear()


def current_command() -> list[str] | None:
    return _command


def note_input(path: str) -> None:
    """Note a file or folder before reading it. A missing one counts too, since it may appear."""
    if _noted is not None and path not in _noted:
        _noted[path] = signature(path)


def note_output(path: str) -> None:
    if _noted is not None:
        _noted[path] = signature(path)
        _outputs.add(path)


def list_outputs(record: str) -> None:
    """Add the files written so far to the list beside the record."""
    written = [path for path in sorted(_outputs) if path != record and os.path.isfile(path)]
    lines = "".join(json.dumps([path, signature(path)]) + "\n" for path in written)
    with open(os.path.join(os.path.dirname(record), OUTPUTS), "ab", buffering=0) as listing:
        listing.write(lines.encode())


def files_of(record: str) -> list[str]:
    """What the command of a record read and wrote."""
    try:
        with open(record, "rb") as stream:
            return list(json.load(stream)["files"])
    except (OSError, ValueError, LookupError, TypeError):
        return []


def forget(prefix: str) -> None:
    """Drop the notes on scratch files."""
    if _noted is not None:
        for path in [path for path in _noted if path.startswith(prefix)]:
            del _noted[path]


def dump() -> bytes:
    for name, module in list(sys.modules.items()):
        if name.startswith("spkrec") and module.__file__:
            note_input(module.__file__)
    return json.dumps({"folder": os.getcwd(), "command": _command, "files": _noted or {}}).encode()


def why_stale(path: str, command: list[str] | None = None) -> str | None:
    """Why the command of a record must run again, or None if the record stands."""
    try:
        with open(path, "rb") as stream:
            record = json.load(stream)
        folder, words = record["folder"], list(map(str, record["command"]))
        files = {**record["files"]}
    except (OSError, ValueError, LookupError, TypeError):
        return "it has not finished before"
    if folder != os.getcwd():
        return "the work folder has moved"
    if command is not None and command != words:
        old = " ".join(word for word in words if word not in command)
        new = " ".join(word for word in command if word not in words)
        return f"its settings changed: {old or 'defaults'} -> {new or 'defaults'}"
    for name, then in files.items():
        if (now := signature(name)) != then:
            return f"{name} {'is missing' if now is None else 'has changed'}"
    if _noted is not None:
        _noted.update(files)
    return None
