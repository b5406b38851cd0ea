"""Standard and extended supervectors (Wilkinghoff, 2018), made from an utterance's statistics."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spkrec.arrays import Array, spans
from spkrec.errors import require
from spkrec.models.adaptation import Adapted, MapSettings, adapt
from spkrec.models.gmm import Gmm
from spkrec.models.statistics import checked_statistics
from spkrec.models.trainer import Entry
from spkrec.parallel import batched, ordered_map
from spkrec.settings import setting

_CACHED_CELLS = 1 << 16
_BLOCK_UTTERANCES = 256
_BLOCK_BYTES = 48 << 20


class _Formulas:
    """Each block for some utterances, as (n, M) or (n, M, ·).

    With `Adapted`'s offsets d and ratios v, μˢ − μᵁ = σᵁ·d and (Σˢ + Σᵁ)/2 = Σᵁ·(1 + v)/2.
    """

    def __init__(self, maker: "SupervectorMaker", statistics: Array) -> None:
        self._maker, self._ubm, self._statistics = maker, maker.ubm, statistics
        self._adapted: Adapted = adapt(maker.ubm, statistics, maker.adaptation)

    @cached_property
    def _middle(self) -> Array:
        middle: Array = 0.5 + 0.5 * self._adapted.ratios
        return middle

    @cached_property
    def _distances(self) -> Array:
        distances: Array = self._adapted.offsets / np.sqrt(self._middle)
        return distances

    def normalised(self) -> Array:
        """The standard supervector: (Σᵁ)⁻¹(μˢ − μᵁ)."""
        block: Array = self._adapted.offsets / self._maker.deviations
        return block

    def means(self) -> Array:
        block: Array = self._adapted.offsets * self._maker.deviations + self._ubm.means.astype(np.float32)
        return block

    def weights(self) -> Array:
        return self._adapted.weights

    def likelihoods(self) -> Array:
        """The mean over all frames of log(w·N(x)), which is linear in their mean [1, z, z²]."""
        count, size = len(self._statistics), self._ubm.dimension
        means, variances = (part.astype(np.float32) for part in self._ubm.standard)
        counts, (first, second) = self._statistics[..., 0], np.split(self._statistics[..., 1:], 2, axis=2)
        shifts, ones = first * np.sqrt(variances), np.ones(self._ubm.size, np.float32)
        moments = np.empty((count, 1 + 2 * size), np.float32)
        moments[:, 0] = counts @ ones
        moments[:, 1 : 1 + size] = counts @ means + ones @ shifts
        moments[:, 1 + size :] = counts @ means**2 + ones @ (2 * means * shifts + variances * second)
        return self._ubm.joint_log_likelihoods(moments / moments[:, :1].clip(1e-20)).T

    def bhattacharyya(self) -> Array:
        """Per component: ((Σˢ + Σᵁ)/2)^−½ (μˢ − μᵁ), then diag(((Σˢ + Σᵁ)/2)^½ (Σˢ)^−½), then wᵁ/wˢ."""
        spreads = np.sqrt(self._middle / self._adapted.ratios)
        weights = (self._ubm.weights / self._adapted.weights)[..., None]
        return np.concatenate([self._distances, spreads, weights], axis=2, dtype=np.float32)

    def hellinger(self) -> Array:
        """√(1 − BC), with −log BC = Σ ¼·log(1 + (1 − v)²/4v) + d²/(4(1 + v))."""
        ratios = self._adapted.ratios
        terms = 2 * np.log(1 + np.square(1 - ratios) / (4 * ratios)) + np.square(self._distances)
        block: Array = np.sqrt(-np.expm1(terms @ np.full(self._ubm.dimension, -1 / 8, np.float32)))
        return block


# Each block's values per component, for D dimensions.
_WIDTHS: dict[str, Callable[[int], int]] = {
    "normalised": lambda size: size,
    "means": lambda size: size,
    "weights": lambda size: 1,
    "likelihoods": lambda size: 1,
    "bhattacharyya": lambda size: 2 * size + 1,
    "hellinger": lambda size: 1,
}
EXTENDED = ("means", "weights", "likelihoods", "bhattacharyya", "hellinger")
_KINDS = {"standard": ("normalised",), "extended": EXTENDED}


@dataclass(frozen=True)
class SupervectorSettings(MapSettings):
    blocks: str = setting("extended", f"standard, extended, or a list from {', '.join(_WIDTHS)}")
    without: str = setting("", "a block to leave out")

    def maker(self, ubm: Gmm) -> "SupervectorMaker":
        listed = _KINDS.get(self.blocks, self.blocks.split(","))
        require(
            not self.without or self.without in listed, f"--without={self.without} is not among the blocks"
        )
        blocks = tuple(name for name in listed if name != self.without)
        return SupervectorMaker(ubm, blocks, MapSettings(self.relevance, self.adapt, self.variance_floor))


@dataclass(frozen=True)
class SupervectorMaker:
    ubm: Gmm
    blocks: tuple[str, ...]
    adaptation: MapSettings

    def __post_init__(self) -> None:
        require(
            self.blocks and set(self.blocks) <= set(_WIDTHS) and len(set(self.blocks)) == len(self.blocks),
            f"blocks '{','.join(self.blocks)}': choose standard, extended or from {', '.join(_WIDTHS)}",
        )

    @property
    def dimension(self) -> int:
        return self.ubm.size * sum(_WIDTHS[name](self.ubm.dimension) for name in self.blocks)

    @cached_property
    def deviations(self) -> Array:
        deviations: Array = np.sqrt(self.ubm.variances).astype(np.float32)
        return deviations

    def batches(self, entries: Iterable[Entry]) -> Iterator[tuple[list[str], Array]]:
        """Keys and checked statistics (n, M, 1 + 2D), few enough for their supervectors to be held."""
        checked = checked_statistics(entries, self.ubm.fingerprint, (self.ubm.size, self.ubm.dimension), 2)
        count = min(_BLOCK_UTTERANCES, _BLOCK_BYTES // (4 * self.dimension))
        for batch in batched(checked, count, lambda _: 1):
            yield [key for key, _ in batch], np.array([matrix for _, matrix in batch], np.float32)

    def make(self, statistics: Array) -> Array:
        vectors = np.empty((len(statistics), self.dimension), np.float32)
        for rows in spans(len(statistics), max(1, _CACHED_CELLS // self.ubm.means.size)):
            formulas, count = _Formulas(self, statistics[rows]), rows.stop - rows.start
            parts = [getattr(formulas, name)().reshape(count, -1) for name in self.blocks]
            np.concatenate(parts, axis=1, out=vectors[rows])
        return vectors

    def extract(
        self, entries: Iterable[Entry], reduce: Callable[[Array], Array] = lambda vectors: vectors
    ) -> Iterator[Entry]:
        def extract_batch(batch: tuple[list[str], Array]) -> list[Entry]:
            return list(zip(batch[0], reduce(self.make(batch[1])), strict=True))

        for extracted in ordered_map(extract_batch, self.batches(entries)):
            yield from extracted
