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
    def __init__(self, ubm: Gmm, order: int = 1) -> None:
        self._ubm, self._order = ubm, order

    @cached_property
    def _scales(self) -> tuple[Array, Array]:
        means, variances = self._ubm.standard
        return means, 1 / np.sqrt(variances)

    def __call__(self, frames: Array) -> Array:
        size = self._ubm.dimension
        means, scales = self._scales
        moments = self._ubm.accumulate(frames, self._order).moments
        counts, first = moments[:, :1], moments[:, 1 : 1 + size]
        centred = first - counts * means
        statistics = np.zeros((len(moments) + 1, moments.shape[1]), np.float32)
        statistics[:-1, :1] = counts
        statistics[:-1, 1 : 1 + size] = centred * scales
        if self._order == 2:
            statistics[:-1, 1 + size :] = (moments[:, 1 + size :] - means * (first + centred)) * scales**2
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
        if matrix.shape[1] < 1 + order * size:
            raise SpkrecError(f"key {key}: second-order statistics are needed; compute them with --order=2")
        yield key, matrix[:-1, : 1 + order * size]
