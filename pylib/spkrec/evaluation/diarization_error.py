"""The diarisation error rate (DER) and the Jaccard error rate (JER), exactly, on no grid of frames."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from spkrec.diarization.turns import Turn
from spkrec.numerics.arrays import Array

Stretch = tuple[float, float]


class DiarizationErrors(NamedTuple):
    """Sums, so that recordings add up. Times are seconds, and overlapped speech counts for each speaker."""

    speech: float = 0.0
    missed: float = 0.0
    false_alarm: float = 0.0
    confusion: float = 0.0
    jaccard: float = 0.0  # summed over the reference's speakers
    speakers: int = 0
    speakers_found: int = 0

    @classmethod
    def total(cls, parts: Iterable["DiarizationErrors"]) -> "DiarizationErrors":
        return cls(*map(sum, zip(*parts, strict=True)))

    def rates(self) -> dict[str, float]:
        """Per cent. Where the reference has no speech, any error is 100."""

        def per_cent(error: float, whole: float) -> float:
            return 100 * (error / whole if whole else error > 0)

        parts = {"missed": self.missed, "false_alarm": self.false_alarm, "confusion": self.confusion}
        return {
            "der": per_cent(sum(parts.values()), self.speech),
            **{name: per_cent(seconds, self.speech) for name, seconds in parts.items()},
            "jer": per_cent(self.jaccard if self.speakers else self.speakers_found, self.speakers),
        }


def _coverage(stretches: Sequence[Stretch], edges: Array) -> Array:
    """How many of the stretches cover each piece between two edges."""
    starts, ends = np.sort(np.reshape(stretches, (-1, 2)), axis=0).T
    return np.searchsorted(starts, edges[:-1], "right") - np.searchsorted(ends, edges[:-1], "right")


def _activity(turns: Sequence[Turn], edges: Array, is_scored: Array) -> tuple[list[str], Array]:
    """The speakers who are heard in the scored pieces, and their turns in each: (speakers, pieces)."""
    stretches: dict[str, list[Stretch]] = {}
    for start, end, speaker in turns:
        stretches.setdefault(speaker, []).append((start, end))
    rows = {speaker: _coverage(own, edges)[is_scored].astype(np.int16) for speaker, own in stretches.items()}
    heard = [speaker for speaker, row in rows.items() if row.any()]
    return heard, np.reshape([rows[speaker] for speaker in heard], (len(heard), is_scored.sum()))


def _jaccard_error(truth: Array, guess: Array, seconds: Array) -> float:
    """Summed over the reference's speakers, under the mapping that makes it least, as DIHARD defines it."""
    both = (truth * seconds) @ guess.T
    either = (truth @ seconds)[:, None] + guess @ seconds - both
    agreement = both / either
    return len(truth) - float(agreement[linear_sum_assignment(agreement, maximize=True)].sum())


def diarization_errors(
    reference: Sequence[Turn],
    hypothesis: Sequence[Turn],
    collar: float = 0.25,
    scored: Sequence[Stretch] | None = None,
) -> tuple[DiarizationErrors, dict[str, str]]:
    """One recording's errors, and the reference's speaker that each of the hypothesis's stands for.

    DER forgives `collar` seconds on each side of a reference's boundary; JER forgives nothing.
    """
    boundaries = [time for start, end, _ in reference if start < end for time in (start, end)]
    collars = [(time - collar, time + collar) for time in boundaries]
    stretches = [*(turn[:2] for turn in (*reference, *hypothesis)), *collars, *(scored or [])]
    edges = np.unique(np.reshape(stretches, -1))
    is_scored = np.ones_like(edges[1:], bool) if scored is None else _coverage(scored, edges) > 0
    speakers, truth = _activity(reference, edges, is_scored)
    found, guess = _activity(hypothesis, edges, is_scored)
    seconds = np.diff(edges)[is_scored]
    jaccard = _jaccard_error(truth > 0, guess > 0, seconds)

    seconds = seconds * (_coverage(collars, edges)[is_scored] == 0)
    together = (truth * seconds) @ guess.T
    rows, columns = linear_sum_assignment(together, maximize=True)
    speaking, said_to_speak = truth.sum(axis=0), guess.sum(axis=0)
    right = np.minimum(truth[rows], guess[columns]).sum(axis=0)
    errors = DiarizationErrors(
        speech=float(speaking @ seconds),
        missed=float((speaking - said_to_speak).clip(0) @ seconds),
        false_alarm=float((said_to_speak - speaking).clip(0) @ seconds),
        confusion=float((np.minimum(speaking, said_to_speak) - right) @ seconds),
        jaccard=jaccard,
        speakers=len(speakers),
        speakers_found=len(found),
    )
    pairs = zip(rows, columns, strict=True)
    return errors, {found[column]: speakers[row] for row, column in pairs if together[row, column] > 0}
