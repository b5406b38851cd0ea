"""Turns: who speaks, from when to when."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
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


def alone(speaker: str, turns: Iterable[Turn]) -> Iterator[tuple[float, float]]:
    """The stretches in which this speaker, and nobody else, talks."""
    changes = sorted(
        (time, step, turn.speaker) for turn in turns for time, step in ((turn.start, 1), (turn.end, -1))
    )
    own = others = 0
    for (time, step, who), (until, _, _) in pairwise(changes):
        if who == speaker:
            own += step
        else:
            others += step
        if own and not others and time < until:
            yield time, until


def clock(seconds: float, decimals: int = 1) -> str:
    """As a player shows it: 1:02.5, or 1:00:02.5."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    start = f"{hours}:{minutes:02d}" if hours else minutes
    return f"{start}:{rest:0{3 + decimals if decimals else 2}.{decimals}f}"
