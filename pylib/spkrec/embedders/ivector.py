"""The i-vector extractor: an utterance's whitened supervector is T·w, with w ~ N(0, I)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spkrec.gmm.statistics import checked_statistics
from spkrec.numerics.arrays import Array, Entry, spans
from spkrec.numerics.cholesky import cholesky, refusing_indefinite
from spkrec.numerics.devices import BlockSize, Device, device_of, to_host
from spkrec.numerics.linalg import add_to_diagonals, pack, unpack
from spkrec.numerics.threads import batched

UTTERANCES_PER_TASK = BlockSize(cpu=128, gpu=1024)
_BATCH_MATRICES = BlockSize(cpu=64, gpu=1024)
_BATCH_CELLS = BlockSize(cpu=1 << 21, gpu=1 << 26)
# Above this a precision, such as an hour-long recording's, may be too ill-conditioned for float32.
_FLOAT32_PRECISION_LIMIT = 1e4


class Posteriors(NamedTuple):
    means: Array
    second_moments: Array  # packed triangles of E[wwᵀ]; empty unless asked for
    log_evidence: float  # Σ ½bᵀL⁻¹b − ½log|L|: the log-likelihood's gain over the UBM alone


def matrix_batches(count: int, rank: int, device: Device) -> Iterator[slice]:
    return spans(count, min(device.block(_BATCH_MATRICES), max(4, device.block(_BATCH_CELLS) // rank**2)))


def as_rows(statistics: list[Array]) -> Array:
    """One row per utterance: its M counts, then its M·D first-order statistics."""
    components, columns = statistics[0].shape
    rows = np.empty((len(statistics), components * columns), np.float32)
    for row, matrix in zip(rows, statistics, strict=True):
        row[:components] = matrix[:, 0]
        row[components:].reshape(components, -1)[...] = matrix[:, 1:]
    return rows


@dataclass(frozen=True)
class Extractor:
    loadings: Array  # T: (M, D, R), float32, on the device that is to compute
    ubm_fingerprint: int

    @property
    def rank(self) -> int:
        return int(self.loadings.shape[2])

    @cached_property
    def products(self) -> Array:
        """The packed T_cᵀT_c, (M, R(R+1)/2): one product with the counts gives a whole block's precisions."""
        device = device_of(self.loadings)
        packed = device.empty(len(self.loadings), self.rank * (self.rank + 1) // 2)

        def fill(block: slice) -> None:
            # The copy keeps NumPy from its slower routine for symmetric products.
            loadings = self.loadings[block]
            packed[block] = pack(device.xp.asarray(loadings, copy=True).mT @ loadings)

        device.for_each(fill, matrix_batches(len(packed), self.rank, device))
        return packed

    def checked(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        components, size, _ = self.loadings.shape
        return checked_statistics(entries, self.ubm_fingerprint, (components, size))

    def posteriors(
        self, rows: Array, *, second_moments: bool = False, out: Array | None = None
    ) -> Posteriors:
        """For `as_rows` of some utterances: L = I + Σ n_c·T_cᵀT_c, b = Tᵀf and w ~ N(L⁻¹b, L⁻¹).

        `out`, if given, holds the packed precisions and then the second moments.
        """
        components, rank, device = len(self.loadings), self.rank, device_of(rows)
        xp = device.xp
        packed = xp.matmul(rows[:, :components], self.products, out=out)
        linear = rows[:, components:] @ self.loadings.reshape(-1, rank)
        means = xp.empty_like(linear)
        log_evidence = 0.0
        for batch in matrix_batches(len(rows), rank, device):
            precisions = unpack(packed[batch], rank)
            if xp.max(add_to_diagonals(precisions, 1)) > _FLOAT32_PRECISION_LIMIT:
                precisions = xp.astype(precisions, xp.float64)
            with refusing_indefinite(device, "an utterance's counts are too large to be real statistics"):
                factor = cholesky(precisions)
            means[batch] = factor.solve(linear[batch, :, None])[:, :, 0]
            log_evidence -= factor.log_determinant / 2
            if second_moments:
                moments = factor.invert()
                moments += xp.einsum("ni,nj->nij", means[batch], means[batch])
                packed[batch] = pack(moments)
        log_evidence += float(xp.sum(means * linear, dtype=xp.float64)) / 2
        return Posteriors(means, packed if second_moments else packed[:0], log_evidence)

    def extract(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """An i-vector for each utterance's statistics."""
        device = device_of(self.loadings)

        def extract_batch(batch: list[Entry]) -> list[Entry]:
            means = self.posteriors(device.put(as_rows([matrix for _, matrix in batch]))).means
            return list(zip((key for key, _ in batch), to_host(means), strict=True))

        _ = self.products  # made once, on all threads, before they need it
        batches = batched(self.checked(entries), device.block(UTTERANCES_PER_TASK), lambda _: 1)
        for extracted in device.map(extract_batch, batches):
            yield from extracted
