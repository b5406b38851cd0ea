"""Kaldi's extended file names (a path, `-`, `command |`, `| command`), and files that appear whole."""

import filecmp
import os
import resource
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from errno import EPIPE
from signal import SIGPIPE
from typing import IO, TypeVar

from spkrec.errors import SpkrecError, require
from spkrec.io import records
from spkrec.io.overwriting import in_place, protect, require_no_input

# Large writes let the system cache a file in large pages.
_BUFFER_BYTES = 1 << 21
_FILES_AHEAD = 64
# How a program ends when the next one in its pipeline has read enough, as `sox - trim` and `head` do.
# ffmpeg ignores the signal, and exits with -EPIPE.
_CUT_OFF = (128 + SIGPIPE, 256 - EPIPE)

Item = TypeVar("Item")


def is_input_pipe(name: str) -> bool:
    return name.rstrip().endswith("|")


def _note_files_named_in(command: str) -> None:
    import shlex

    with suppress(ValueError):
        folder = ""
        words = shlex.split(command)
        for before, word in zip(["", *words], words, strict=False):
            if before == "cd":
                folder = word
            elif os.path.isfile(path := os.path.join(folder, word)):
                records.note_input(path)
                protect([path])


@contextmanager
def _pipe(command: str, *, into: bool) -> Iterator[IO[bytes]]:
    from subprocess import PIPE, Popen, TimeoutExpired

    if not into:
        _note_files_named_in(command)
    process = Popen(
        ["bash", "-o", "pipefail", "-c", command], stdin=PIPE if into else None, stdout=None if into else PIPE
    )
    stream = process.stdin or process.stdout
    assert stream is not None
    failure = f"the command `{command.strip()}` "
    try:
        with stream:
            yield stream
            while not into and stream.read(_BUFFER_BYTES):
                pass
    except BrokenPipeError:
        if not into:
            raise
        raise SpkrecError(f"{failure}stopped reading, with status {process.wait()}") from None
    except SpkrecError:
        # Data that ends early is only the symptom when its source has failed.
        with suppress(TimeoutExpired):
            process.wait(timeout=1)
        if into or process.returncode in (None, 0, -SIGPIPE, 128 + SIGPIPE):
            process.terminate()
            raise
    except BaseException:
        process.terminate()
        raise
    status = process.wait()
    require(status == 0 or (status in _CUT_OFF and not into), f"{failure}failed with status {status}")


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """Write beside `path` and rename at the end. Identical content leaves the old file and its time alone."""
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            yield device
        return
    require_no_input(path)
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    partial = os.path.join(folder, f".{name[:100]}.{os.urandom(4).hex()}.partial")
    try:
        os.makedirs(folder, exist_ok=True)
        with open(partial, "xb", _BUFFER_BYTES) as stream:
            yield stream
        require_no_input(path)  # it may have been opened since
        filecmp.clear_cache()
        if not os.path.exists(target):
            os.replace(partial, target)
        elif not filecmp.cmp(partial, target, shallow=False):
            os.chmod(partial, os.stat(target).st_mode)
            os.replace(partial, target)
    except OSError as error:
        if error.filename in (None, partial) and not isinstance(error, BrokenPipeError):
            error.filename = path
        raise
    finally:
        with suppress(OSError):
            os.remove(partial)
    records.note_output(path)


def save_record(path: str) -> None:
    """Write what the running command has read and written so far."""
    content = records.dump()
    with in_place(), replacing(path) as stream:
        stream.write(content)


def open_file(path: str) -> IO[bytes]:
    """Open a plain path, which is never taken for a command."""
    require("\0" not in path, f"{path!r} is not a file name")
    records.note_input(path)
    protect([path])
    return open(path, "rb")


def fetching_ahead(items: Sequence[Item], path_of: Callable[[Item], object], length: int) -> Iterator[Item]:
    """The items. While they come from disk and not the cache, the system is told which files are next."""
    blocks_read = 0
    for start in range(0, len(items), _FILES_AHEAD):
        before, blocks_read = blocks_read, resource.getrusage(resource.RUSAGE_SELF).ru_inblock
        if blocks_read > before and hasattr(os, "posix_fadvise"):
            for path in map(path_of, items[start + _FILES_AHEAD : start + 2 * _FILES_AHEAD]):
                if isinstance(path, str) and os.path.isfile(path):
                    with suppress(OSError), open(path, "rb", 0) as file:
                        os.posix_fadvise(file.fileno(), 0, length, os.POSIX_FADV_WILLNEED)
        yield from items[start : start + _FILES_AHEAD]


def exists(path: str) -> bool:
    records.note_input(path)
    return os.path.exists(path)


def reading(name: str) -> AbstractContextManager[IO[bytes]]:
    if name == "-":
        protect(["/dev/stdin"])
        return nullcontext(sys.stdin.buffer)
    return _pipe(name.rstrip()[:-1], into=False) if is_input_pipe(name) else open_file(name)


def writing(name: str) -> AbstractContextManager[IO[bytes]]:
    if name in ("-", "/dev/stdout"):
        return nullcontext(sys.stdout.buffer)
    require(name.strip(), "an output has an empty name")
    return _pipe(name.lstrip()[1:], into=True) if name.lstrip().startswith("|") else replacing(name)


def concatenate(inputs: list[str], output: str) -> None:
    with writing(output) as joined:
        for name in inputs:
            with reading(name) as part:
                while piece := part.read(1 << 20):
                    joined.write(piece)
