"""The i-vector extractor: an utterance's whitened supervector is T·w, with w ~ N(0, I)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spkrec.arrays import Array, spans
from spkrec.models.linalg import BandedCholesky, pack, unpack
from spkrec.models.statistics import checked_statistics
from spkrec.models.trainer import Entry
from spkrec.parallel import batched, for_each, ordered_map

UTTERANCES_PER_TASK = 128
_CACHED_MATRIX_CELLS = 1 << 21
# Above this a precision, such as an hour-long recording's, may be too ill-conditioned for float32.
_FLOAT32_PRECISION_LIMIT = 1e4


class Posteriors(NamedTuple):
    means: Array
    second_moments: Array  # packed triangles of E[wwᵀ]; empty unless asked for
    log_evidence: float  # Σ ½bᵀL⁻¹b − ½log|L|: the log-likelihood's gain over the UBM alone


def matrices_per_batch(rank: int) -> int:
    return min(64, max(4, _CACHED_MATRIX_CELLS // rank**2))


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
    loadings: Array  # T: (M, D, R), float32
    ubm_fingerprint: int

    @property
    def rank(self) -> int:
        return int(self.loadings.shape[2])

    @cached_property
    def products(self) -> Array:
        """The packed T_cᵀT_c, (M, R(R+1)/2): one product with the counts gives a whole block's precisions."""
        packed = np.empty((len(self.loadings), self.rank * (self.rank + 1) // 2), np.float32)

        def fill(block: slice) -> None:
            packed[block] = pack(self.loadings[block].mT.copy() @ self.loadings[block])

        for_each(fill, spans(len(packed), matrices_per_batch(self.rank)))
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
        components, rank = len(self.loadings), self.rank
        packed = np.matmul(rows[:, :components], self.products, out=out)
        linear = rows[:, components:] @ self.loadings.reshape(-1, rank)
        means = np.empty_like(linear)
        log_evidence = 0.0
        for batch in spans(len(rows), matrices_per_batch(rank)):
            precisions = unpack(packed[batch], rank)
            diagonals = np.einsum("nii->ni", precisions)
            diagonals += 1
            if diagonals.max() > _FLOAT32_PRECISION_LIMIT:
                precisions = precisions.astype(np.float64)
            factor = BandedCholesky(precisions)
            mean = factor.solve(linear[batch, :, None])
            means[batch] = mean[:, :, 0]
            log_evidence += (
                np.vecdot(means[batch], linear[batch]).sum(dtype=float) - factor.log_determinant
            ) / 2
            if second_moments:
                moments = factor.invert()
                moments += np.einsum("ni,nj->nij", means[batch], means[batch])
                packed[batch] = pack(moments)
        return Posteriors(means, packed if second_moments else packed[:0], float(log_evidence))

    def extract(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """An i-vector for each utterance's statistics."""

        def extract_batch(batch: list[Entry]) -> list[Entry]:
            means = self.posteriors(as_rows([matrix for _, matrix in batch])).means
            return [(key, mean) for (key, _), mean in zip(batch, means, strict=True)]

        _ = self.products  # made once, on all threads, before they need it
        batches = batched(self.checked(entries), UTTERANCES_PER_TASK, lambda _: 1)
        for extracted in ordered_map(extract_batch, batches):
            yield from extracted
