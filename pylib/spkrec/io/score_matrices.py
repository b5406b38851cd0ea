"""A table from `score-speakers` as one matrix."""

import numpy as np

from spkrec.arrays import Array
from spkrec.io.score_tables import ClosedSet
from spkrec.scoring.trials import LOST_SCORE


def read_score_matrix(closed_set: ClosedSet, rspecifier: str, lost: set[str]) -> Array:
    """(tests, speakers), with the lost score all along a lost test's row."""
    matrix = np.full((len(closed_set.tests), len(closed_set.speakers)), LOST_SCORE, np.float32)
    for rows, scores in closed_set.blocks(rspecifier, lost):
        matrix[rows] = scores
    return matrix
