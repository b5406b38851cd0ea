"""Scoring in blocks, with S-norm or adaptive S-norm where the back end has a cohort.

Each speaker and each test becomes a row: its side of the scorer's product, and then the mean and deviation of
its scores against the cohort. A trained system stores speakers as these rows.
"""

import numpy as np

from spkrec.backends.back_end import BackEnd, Cohort
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.numerics.arrays import Array, spans

_BLOCK_SCORES = 1 << 21
# Below this share of all pairs, gathering each trial's two rows beats a full product.
_SPARSE_SHARE = 1 / 64


def _with_moments(sides: Array, cohort: Cohort | None, *, are_tests: bool) -> Array:
    rows = np.empty((len(sides), sides.shape[1] + 2), sides.dtype)
    rows[:, :-2], rows[:, -2:] = sides, (0, 1)
    if cohort:
        others = cohort.models if are_tests else cohort.as_tests
        end = len(others) - cohort.skipped
        start = max(0, end - cohort.top) if cohort.top else 0
        for block in spans(len(sides), max(1, _BLOCK_SCORES // len(others))):
            scores = np.sort(np.partition(sides[block] @ others.T, start)[:, start:])[:, : end - start]
            rows[block, -2], rows[block, -1] = scores.mean(axis=1), scores.std(axis=1).clip(1e-10)
    return rows


def rows_of_speakers(back_end: BackEnd, transformed: LabelledEmbeddings) -> Array:
    """A row per speaker, from vectors that have been through the back end's transform."""
    return _with_moments(back_end.scorer.enroll(transformed), back_end.cohort, are_tests=False)


def rows_of_tests(back_end: BackEnd, tests: Array) -> Array:
    return _with_moments(back_end.embed_tests(tests), back_end.cohort, are_tests=True)


def _normalised(scores: Array, test_moments: Array, model_moments: Array) -> Array:
    """½[(s − μ_model)/σ_model + (s − μ_test)/σ_test]."""
    by_test, by_model = ((scores - side[..., 0]) / side[..., 1] for side in (test_moments, model_moments))
    normalised: Array = (by_test + by_model) / 2
    return normalised


def compare(test_embeddings: Array, models: Array) -> Array:
    """(tests, speakers), from the rows of each."""
    test_embeddings = test_embeddings.astype(models.dtype, copy=False)
    return _normalised(
        test_embeddings[:, :-2] @ models[:, :-2].T, test_embeddings[:, None, -2:], models[:, -2:]
    )


class Scoring:
    """Enrolled speakers, ready to be scored against tests."""

    def __init__(self, back_end: BackEnd, speakers: LabelledEmbeddings) -> None:
        self._back_end = back_end
        self._models = rows_of_speakers(back_end, back_end.transformed(speakers))

    @property
    def tests_per_block(self) -> int:
        return min(4096, max(64, _BLOCK_SCORES // max(self._models.shape)))

    def all_pairs(self, tests: Array) -> Array:
        """(tests, speakers)."""
        return compare(rows_of_tests(self._back_end, tests), self._models)

    def listed(self, tests: Array, model: Array, test: Array) -> Array:
        """One score for each pair of a speaker's index and a test's."""
        scores, models = np.empty(len(model)), self._models
        order = np.argsort(test, kind="stable")
        starts = np.searchsorted(test[order], np.arange(len(tests) + 1))
        for block in spans(len(tests), self.tests_per_block):
            trials = order[starts[block.start] : starts[block.stop]]
            if not len(trials):
                continue
            test_embeddings = rows_of_tests(self._back_end, tests[block])
            rows, columns = test[trials] - block.start, model[trials]
            if len(trials) > _SPARSE_SHARE * len(test_embeddings) * len(models):
                raw = (test_embeddings[:, :-2] @ models[:, :-2].T)[rows, columns]
            else:
                raw = np.empty(len(trials))
                for part in spans(len(trials), 256):
                    raw[part] = np.vecdot(test_embeddings[rows[part], :-2], models[columns[part], :-2])
            scores[trials] = _normalised(raw, test_embeddings[rows, -2:], models[columns, -2:])
        return scores
