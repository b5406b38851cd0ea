"""How often a system's own decision names people rightly, wrongly or not at all, and names strangers."""

from typing import NamedTuple

import numpy as np

from spkrec.evaluation.intervals import Estimate, error_share
from spkrec.evaluation.measurements import speaker_indices
from spkrec.numerics.arrays import Array
from spkrec.scoring.open_set import Strangers, default_threshold, discounted_llrs
from spkrec.scoring.trials import LOST_SCORE

NOBODY = -1


class Answers(NamedTuple):
    """For each test, whom the system names, and whether it names anyone without that test's speaker."""

    named: Array
    named_as_stranger: Array


def _names(llrs: Array, strangers: Strangers) -> Array:
    if not llrs.size:
        return np.full(len(llrs), NOBODY)
    reported = discounted_llrs(llrs, strangers)
    return np.where(reported.max(axis=1) >= default_threshold(llrs.shape[1]), reported.argmax(axis=1), NOBODY)


def answers_to_llrs(llrs: Array, truth: Array, strangers: Strangers) -> Answers:
    """From (tests, enrolled), and each test's speaker, who may be NOBODY. A lost speaker is not enrolled."""
    columns = np.flatnonzero((llrs > LOST_SCORE).any(axis=0))
    llrs, is_own = llrs[:, columns], truth[:, None] == columns
    named, is_enrolled = _names(llrs, strangers), is_own.any(axis=1)
    others = llrs[is_enrolled][~is_own[is_enrolled]].reshape(is_enrolled.sum(), max(0, len(columns) - 1))
    as_stranger = named != NOBODY
    as_stranger[is_enrolled] = _names(others, strangers) != NOBODY
    return Answers(np.append(columns, NOBODY)[named], as_stranger)


def answer_figures(answers: Answers, truth: Array, speakers: list[str]) -> dict[str, Estimate]:
    """Per cent. The first three are of the enrolled speakers' tests, and the last of every test."""
    is_enrolled, speaker = truth != NOBODY, speaker_indices(speakers)
    named, own = answers.named[is_enrolled], truth[is_enrolled]
    outcomes = {
        "right": named == own,
        "wrong": (named != own) & (named != NOBODY),
        "refused": named == NOBODY,
    }
    figures = {name: error_share(cases, speaker_indices(own)) for name, cases in outcomes.items() if len(own)}
    return figures | {"strangers_named": error_share(answers.named_as_stranger, speaker)}
