"""Baum-Welch statistics, as one matrix per utterance.

Row c holds Σγ, Σγ·u and, at order 2, Σγ·u², where u = (x − μ_c)/σ_c. A last row carries the UBM's fingerprint
in its first two cells, 16 bits each, so that statistics from another UBM are refused.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from spkrec.arrays import Array
from spkrec.errors import SpkrecError
from spkrec.models.gmm import Gmm
from spkrec.models.trainer import Entry


class StatisticsMaker:
    def __init__(self, ubm: Gmm, order: int = 1, frame_weight: float = 1.0) -> None:
        self._ubm, self._order, self._frame_weight = ubm, order, frame_weight

    @cached_property
    def _units(self) -> tuple[Array, Array]:
        """Whole rows of shifts and scales, so that each step is one pass over contiguous memory."""
        means, variances = self._ubm.standard
        ones = np.ones((len(means), 1))
        shifts = np.hstack([0 * ones, means, means**2][: self._order + 1])
        return shifts, self._frame_weight * np.hstack(
            [ones, variances**-0.5, 1 / variances][: self._order + 1]
        )

    def __call__(self, frames: Array) -> Array:
        size, (shifts, scales) = self._ubm.dimension, self._units
        moments = self._ubm.accumulate(frames, self._order).moments
        moments -= moments[:, :1] * shifts
        if self._order == 2:
            moments[:, 1 + size :] -= 2 * shifts[:, 1 : 1 + size] * moments[:, 1 : 1 + size]
        moments *= scales
        statistics = np.zeros((len(moments) + 1, moments.shape[1]), np.float32)
        statistics[:-1] = moments
        statistics[-1, :2] = divmod(self._ubm.fingerprint, 1 << 16)
        return statistics


def checked_statistics(
    entries: Iterable[Entry], ubm_fingerprint: int, shape: tuple[int, int], order: int = 1
) -> Iterator[Entry]:
    """Statistics (M, 1 + order·D) from the UBM with this fingerprint and (M, D), without their last row."""
    components, size = shape
    mark = list(divmod(ubm_fingerprint, 1 << 16))
    for key, matrix in entries:
        if matrix.shape not in ((components + 1, 1 + size), (components + 1, 1 + 2 * size)):
            raise SpkrecError(
                f"key {key}: its shape is {matrix.shape}, not that of statistics for {components} components "
                f"of {size} dimensions"
            )
        if matrix[-1, :2].tolist() != mark:
            raise SpkrecError(f"key {key}: these statistics come from another UBM than the model's")
        if matrix[:, 0].min() < 0:
            raise SpkrecError(f"key {key}: a count is negative, so these are not statistics")
        if matrix.shape[1] < 1 + order * size:
            raise SpkrecError(f"key {key}: second-order statistics are needed; compute them with --order=2")
        yield key, matrix[:-1, : 1 + order * size]
