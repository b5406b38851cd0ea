"""Ranking speakers without listening."""

from collections.abc import Iterable

import numpy as np

from spkrec.numerics.arrays import Array


def frequency_scores(labels: Iterable[str]) -> Array:
    """A score for each sorted speaker: higher for more utterances, and then for the earlier name."""
    counts = np.unique(list(labels), return_counts=True)[1]
    scores: Array = -np.argsort(np.argsort(-counts, kind="stable")).astype(np.float32)
    return scores
