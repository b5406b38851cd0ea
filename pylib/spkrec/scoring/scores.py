"""Scoring in blocks, with optional S-norm or adaptive S-norm."""

from typing import NamedTuple

import numpy as np

from spkrec.arrays import Array, spans
from spkrec.errors import require
from spkrec.models.backends import BackEnd
from spkrec.models.labelled import Labelled

_BLOCK_SCORES = 1 << 21
# Below this share of all pairs, gathering each trial's two rows beats a full product.
_SPARSE_SHARE = 1 / 64


class Cohort(NamedTuple):
    """Other speakers' vectors, and how many of the closest to use: 0 for all, which is plain S-norm."""

    vectors: Array
    top: int


def _cohort_moments(sides: Array, cohort_sides: Array, top: int) -> tuple[Array, Array]:
    means, deviations = np.empty(len(sides)), np.empty(len(sides))
    for block in spans(len(sides), max(1, _BLOCK_SCORES // len(cohort_sides))):
        scores = sides[block] @ cohort_sides.T
        if 0 < top < len(cohort_sides):
            scores = np.partition(scores, -top, axis=1)[:, -top:]
        means[block], deviations[block] = scores.mean(axis=1), scores.std(axis=1)
    return means, deviations.clip(1e-10)


class Scoring:
    """Enrolled speakers, ready to be scored against tests."""

    def __init__(self, back_end: BackEnd, speakers: Labelled, cohort: Cohort | None = None) -> None:
        self._back_end, self._cohort = back_end, cohort
        self._models = back_end.enrol(speakers)
        if cohort:
            count = len(cohort.vectors)
            require(count > 1 and cohort.top != 1, "score normalisation needs a cohort of at least two")
            singles = Labelled.from_names(cohort.vectors, [f"{index:09}" for index in range(count)])
            self._cohort_models = back_end.enrol(singles)
            self._model_moments = _cohort_moments(self._models, back_end.probe(cohort.vectors), cohort.top)

    def _normalised(self, scores: Array, probes: Array, model: Array | slice, test: Array) -> Array:
        """½[(s − μ_model)/σ_model + (s − μ_test)/σ_test]; `model` and `test` index each score's two sides."""
        if not self._cohort:
            return scores
        model_mean, model_deviation = self._model_moments
        test_mean, test_deviation = _cohort_moments(probes, self._cohort_models, self._cohort.top)
        by_model = (scores - model_mean[model]) / model_deviation[model]
        normalised: Array = (by_model + (scores - test_mean[test]) / test_deviation[test]) / 2
        return normalised

    @property
    def tests_per_block(self) -> int:
        return min(4096, max(64, _BLOCK_SCORES // len(self._models)))

    def all_pairs(self, tests: Array) -> Array:
        """(tests, speakers)."""
        probes = self._back_end.probe(tests)
        return self._normalised(probes @ self._models.T, probes, slice(None), np.arange(len(tests))[:, None])

    def listed(self, tests: Array, model: Array, test: Array) -> Array:
        """One score for each pair of a speaker's index and a test's."""
        scores = np.empty(len(model))
        order = np.argsort(test, kind="stable")
        starts = np.searchsorted(test[order], np.arange(len(tests) + 1))
        for block in spans(len(tests), self.tests_per_block):
            trials = order[starts[block.start] : starts[block.stop]]
            probes, rows, columns = (
                self._back_end.probe(tests[block]),
                test[trials] - block.start,
                model[trials],
            )
            if len(trials) > _SPARSE_SHARE * len(probes) * len(self._models):
                raw = (probes @ self._models.T)[rows, columns]
            else:
                raw = np.empty(len(trials))
                for part in spans(len(trials), 256):
                    raw[part] = np.vecdot(probes[rows[part]], self._models[columns[part]])
            scores[trials] = self._normalised(raw, probes, columns, rows)
        return scores
