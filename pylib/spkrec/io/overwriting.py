"""The one rule that keeps a tool from destroying its input: it never replaces a file that it reads."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from threading import Lock

from spkrec.errors import require


class _Inputs:
    """Files are looked up only once an output turns out to exist, since a script may name millions."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self._identities: set[tuple[int, int]] = set()
        self._lock = Lock()

    def include(self, path: str) -> bool:
        with self._lock:
            while self.names:
                with suppress(OSError, ValueError):
                    self._identities.add(_identity(self.names.pop()))
            return _identity(path) in self._identities


_inputs: _Inputs | None = None


def _identity(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


@contextmanager
def _watching(inputs: _Inputs | None) -> Iterator[None]:
    global _inputs
    before, _inputs = _inputs, inputs
    try:
        yield
    finally:
        _inputs = before


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Around one run of a tool."""
    with _watching(_Inputs()):
        yield


@contextmanager
def in_place() -> Iterator[None]:
    """Around reading or writing a file that the tool is meant to change."""
    with _watching(None):
        yield


def protect(paths: Iterable[str]) -> None:
    if _inputs:
        _inputs.names.update(paths)


def require_no_input(path: str) -> None:
    is_input = _inputs and os.path.isfile(path) and _inputs.include(path)
    require(not is_input, f"{path} is one of the inputs, so it is not written over; choose another output")
