"""Tables of what identification answers: who is taken for whom, and who gets a name at all."""

from collections import Counter

import numpy as np

from spkrec.evaluation.intervals import error_share
from spkrec.evaluation.measurements import speaker_indices
from spkrec.evaluation.tables import Rows, with_interval
from spkrec.numerics.arrays import Array
from spkrec.scoring.open_set import default_threshold
from spkrec.scoring.trials import LOST_SCORE

_MOST_PAIRS = 10


class Answers:
    """Each test's score for its own speaker, and its best for any other."""

    def __init__(self, speakers: list[str], truth: Array) -> None:
        self._speakers, self._truth = speakers, truth
        self._rival = np.zeros(len(truth), np.intp)
        self._own, self._other = np.full((2, len(truth)), LOST_SCORE)

    def add(self, rows: Array, scores: Array) -> None:
        is_own = np.arange(scores.shape[1]) == self._truth[rows, None]
        others = np.where(is_own, LOST_SCORE, scores)
        self._own[rows], self._other[rows], self._rival[rows] = (
            scores[is_own],
            others.max(1),
            others.argmax(1),
        )

    def at_default_threshold(self) -> Rows:
        """For log-likelihood ratios."""
        count, speaker = len(self._speakers), speaker_indices(self._truth)
        threshold = default_threshold(count)
        is_named, is_right = np.maximum(self._own, self._other) >= threshold, self._own > self._other
        outcomes = {
            "an enrolled speaker gets the right name": is_named & is_right,
            "an enrolled speaker gets a wrong name": is_named & ~is_right,
            "an enrolled speaker is refused": ~is_named,
            "a stranger gets a name (each test, with its own speaker taken out)": (
                self._other >= default_threshold(max(1, count - 1))
            ),
        }
        return [[f"at the default threshold for {count} speakers, {threshold:.2f}", "per cent of tests"]] + [
            [name, with_interval("error", error_share(cases, speaker))] for name, cases in outcomes.items()
        ]

    def most_confused(self) -> Rows:
        wrong, tests = self._other > self._own, np.bincount(self._truth)
        pairs = Counter(zip(self._truth[wrong], self._rival[wrong], strict=True))
        return [["speaker", "best match", "tests"]] + [
            [self._speakers[truth], self._speakers[rival], f"{count} of {tests[truth]}"]
            for (truth, rival), count in pairs.most_common(_MOST_PAIRS)
        ]
