"""Baum-Welch statistics, as one matrix per utterance.

Row c holds Σγ, Σγ·u and, at order 2, Σγ·u², where u = (x − μ_c)/σ_c. A last row carries the UBM's fingerprint
in its first two cells, 16 bits each, so that statistics from another UBM are refused.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from spkrec.errors import SpkrecError
from spkrec.gmm.mixture import Gmm, checked_frames, checked_utterance
from spkrec.numerics.arrays import LARGEST_VALUE, TOO_LARGE, Array, Entry
from spkrec.numerics.devices import CPU, BlockSize, Device, to_host
from spkrec.numerics.threads import batched

_BATCH_CELLS = BlockSize(cpu=1 << 18, gpu=1 << 26)


def _mark(ubm_fingerprint: int) -> list[int]:
    return list(divmod(ubm_fingerprint, 1 << 16))


class StatisticsMaker:
    def __init__(
        self,
        ubm: Gmm,
        order: int = 1,
        frame_weight: float = 1.0,
        posterior_scale: float = 1.0,
        device: Device = CPU,
    ) -> None:
        """Posteriors are proportional to (w·N(x))^posterior_scale."""
        self._ubm, self._order, self._posterior_scale, self._device = ubm, order, posterior_scale, device
        means, variances = ubm.standard
        ones = np.ones((ubm.size, 1))
        # Whole rows of shifts and scales, so that each step is one pass over contiguous memory.
        shifts = np.hstack([0 * ones, means, means**2][: order + 1])
        scales = frame_weight * np.hstack([ones, variances**-0.5, 1 / variances][: order + 1])
        self._units = device.put(np.stack([shifts, scales]))

    def _make(self, utterances: Sequence[Array]) -> Array:
        size, device = self._ubm.dimension, self._device
        moments, _ = self._ubm.moments(utterances, self._order, device, self._posterior_scale)
        shifts, scales = device.xp.astype(self._units, moments.dtype)
        moments -= moments[..., :1] * shifts
        if self._order == 2:
            moments[..., 1 + size :] -= 2 * shifts[:, 1 : 1 + size] * moments[..., 1 : 1 + size]
        statistics = device.empty(len(moments), len(shifts) + 1, shifts.shape[1])
        moments *= scales
        statistics[:, :-1] = moments
        statistics = to_host(statistics)
        statistics[:, -1] = 0
        statistics[:, -1, :2] = _mark(self._ubm.fingerprint)
        return statistics

    def __call__(self, frames: Array) -> Array:
        statistics: Array = self._make([checked_frames(frames, self._ubm.dimension)])[0]
        return statistics

    def extract(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Statistics for each utterance's frames, many utterances at a time."""

        def extract_batch(batch: list[Entry]) -> list[Entry]:
            utterances = [checked_utterance(*entry, self._ubm.dimension) for entry in batch]
            return list(zip((key for key, _ in batch), self._make(utterances), strict=True))

        made = self._order * self._ubm.means.size
        batches = batched(entries, self._device.block(_BATCH_CELLS), lambda entry: entry[1].size + made)
        for extracted in self._device.map(extract_batch, batches):
            yield from extracted


def checked_statistics(
    entries: Iterable[Entry], ubm_fingerprint: int, shape: tuple[int, int], order: int = 1
) -> Iterator[Entry]:
    """Statistics (M, 1 + order·D) from the UBM with this fingerprint and (M, D), without their last row."""
    components, size = shape
    mark = _mark(ubm_fingerprint)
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
        if max(matrix.max(), -matrix.min()) > LARGEST_VALUE:
            raise SpkrecError(f"key {key}: {TOO_LARGE}")
        if matrix.shape[1] < 1 + order * size:
            raise SpkrecError(f"key {key}: second-order statistics are needed; compute them with --order=2")
        yield key, matrix[:-1, : 1 + order * size]
