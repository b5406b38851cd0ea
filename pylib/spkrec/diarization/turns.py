"""Turns: who speaks, from when to when."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple


class Turn(NamedTuple):
    """In seconds. Turns of different speakers may overlap."""

    start: float
    end: float
    speaker: str


def talking_time(turns: Iterable[Turn]) -> dict[str, float]:
    """Each speaker's seconds, in the order of their first turns."""
    seconds: dict[str, float] = defaultdict(float)
    for turn in turns:
        seconds[turn.speaker] += turn.end - turn.start
    return dict(seconds)
