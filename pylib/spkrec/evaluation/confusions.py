"""Who is taken for whom."""

from collections import Counter

import numpy as np

from spkrec.evaluation.tables import Rows
from spkrec.numerics.arrays import Array

_MOST_PAIRS = 10


def most_confused(speakers: list[str], truth: Array, best: Array) -> Rows:
    """From each test's speaker and its best match."""
    wrong, tests = best != truth, np.bincount(truth)
    pairs = Counter(zip(truth[wrong], best[wrong], strict=True))
    return [["speaker", "best match", "tests"]] + [
        [speakers[own], speakers[rival], f"{count} of {tests[own]}"]
        for (own, rival), count in pairs.most_common(_MOST_PAIRS)
    ]
