"""The few numbers that make the default network a system. utils/fit_campplus_back_end.py fits them."""

import os
from typing import NamedTuple

import numpy as np

from spkrec.errors import require
from spkrec.numerics.arrays import Array

READY_FILE = os.path.join(os.path.dirname(__file__), "campplus_back_end.npz")
SIZE = 192


class Ready(NamedTuple):
    mean: Array  # of unit embeddings
    nuisance: Array  # V, such that x − xVVᵀ damps the directions in which channels move them
    calibration: Array  # the cosine's weight, the offset, and the fields of `Strangers`


def load_ready(size: int = SIZE) -> Ready:
    """For vectors of that size."""
    require(size == SIZE, f"the default network's back end takes {SIZE} dimensions, not {size}")
    with np.load(READY_FILE) as stored:
        return Ready(**stored)
