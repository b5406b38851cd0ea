"""What an option's value may be, and how a message names it.

Apart from settings.py, so that launchers need not import dataclasses.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from spkrec.errors import require

# Not a context variable, since a tool's worker threads must see it too.
_running_tools = 0


@contextmanager
def naming_flags() -> Iterator[None]:
    """While a tool runs, settings come from flags, and not from a Python caller's arguments."""
    global _running_tools
    _running_tools += 1
    try:
        yield
    finally:
        _running_tools -= 1


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def named(name: str, value: Any = None) -> str:
    """A setting as its user would write it: `--cmn=none` for a tool, and `cmn='none'` in Python."""
    if value is None:
        return flag_of(name) if _running_tools else name
    return f"{flag_of(name)}={value}" if _running_tools else f"{name}={value!r}"


class Limits(NamedTuple):
    choices: Collection[Any] | None = None
    low: float | None = None
    high: float | None = None

    def check(self, name: str, value: Any) -> None:
        if value is None:
            return
        choices, given = self.choices or (), named(name, value)
        require(not choices or value in choices, f"{given}: choose from {', '.join(map(str, choices))}")
        require(self.low is None or value >= self.low, f"{given}: the least allowed is {self.low}")
        require(self.high is None or value <= self.high, f"{given}: the most allowed is {self.high}")
