"""A table and a page of the turns that were found, and of their errors where there is a reference."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spkrec.diarization.turns import Turn, talking_time
from spkrec.evaluation.diarization_error import DiarizationErrors, Stretch, diarization_errors
from spkrec.evaluation.tables import Rows

TOTAL = "all"


class Judged(NamedTuple):
    turns: Sequence[Turn]
    reference: Sequence[Turn]
    errors: DiarizationErrors
    mapping: dict[str, str]


def judge(
    turns: Mapping[str, Sequence[Turn]],
    reference: Mapping[str, Sequence[Turn]],
    collar: float,
    scored: Mapping[str, Sequence[Stretch]] | None,
) -> dict[str, Judged]:
    """The recordings of `scored`, or else of the reference. One that has no turns is all missed."""
    judged = {}
    for recording in sorted(reference if scored is None else scored):
        found, truth = turns.get(recording, []), reference.get(recording, [])
        stretches = None if scored is None else scored[recording]
        judged[recording] = Judged(found, truth, *diarization_errors(truth, found, collar, stretches))
    return judged


def total_rates(judged: Mapping[str, Judged]) -> dict[str, float]:
    """Per cent, with the share of recordings whose speakers were miscounted."""
    errors = [item.errors for item in judged.values()]
    miscounted = sum(item.speakers != item.speakers_found for item in errors)
    return DiarizationErrors.total(errors).rates() | {"count_error": 100 * miscounted / len(errors)}


def error_table(judged: Mapping[str, Judged]) -> Rows:
    """A row for each recording, and a last one for all."""
    errors = [(recording, item.errors) for recording, item in judged.items()]
    errors.append((TOTAL, DiarizationErrors.total(item for _, item in errors)))
    return [["recording", *DiarizationErrors().rates(), "speakers", "found"]] + [
        [
            name,
            *(f"{rate:.2f}" for rate in item.rates().values()),
            str(item.speakers),
            str(item.speakers_found),
        ]
        for name, item in errors
    ]


def speaker_table(turns: Mapping[str, Sequence[Turn]]) -> Rows:
    return [["recording", "speakers", "turns", "seconds of talk"]] + [
        [recording, str(len(talking_time(own))), str(len(own)), f"{sum(talking_time(own).values()):.1f}"]
        for recording, own in turns.items()
    ]
