"""Messages and progress, on standard error: a bar on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

PROGRESS = "progress:"
_SECONDS_BETWEEN_LINES = 1.0


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def progress(items: Iterable[Item], total: int | None, unit: str) -> Iterator[Item]:
    if sys.stderr.isatty():
        from tqdm import tqdm

        yield from tqdm(items, total=total, unit=f" {unit}", leave=False, delay=0.5)
        return
    next_time, next_count = time.monotonic() + _SECONDS_BETWEEN_LINES, 0.0
    for done, item in enumerate(items, 1):
        yield item
        if done >= next_count and time.monotonic() >= next_time:
            say(f"{PROGRESS} {done}/{total or '?'} {unit}")
            next_time = time.monotonic() + _SECONDS_BETWEEN_LINES
            next_count = done + total / 50 if total else done * 1.5
