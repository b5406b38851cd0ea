"""Standard and extended supervectors (Wilkinghoff, 2018), made from an utterance's statistics."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spkrec.errors import require
from spkrec.gmm.adaptation import Adapted, MapSettings, adapt
from spkrec.gmm.mixture import Gmm
from spkrec.gmm.statistics import checked_statistics
from spkrec.limits import named
from spkrec.numerics.arrays import Array, Entry, spans
from spkrec.numerics.devices import CPU, BlockSize, Device, device_of, to_host
from spkrec.numerics.threads import batched
from spkrec.settings import setting

_CACHED_CELLS = BlockSize(cpu=1 << 16, gpu=1 << 24)
_BLOCK_UTTERANCES = BlockSize(cpu=256, gpu=2048)
_BLOCK_BYTES = BlockSize(cpu=48 << 20, gpu=512 << 20)


class _Formulas:
    """Each block for some utterances, as (n, M) or (n, M, ·).

    With `Adapted`'s offsets d and ratios v, μˢ − μᵁ = σᵁ·d and (Σˢ + Σᵁ)/2 = Σᵁ·(1 + v)/2.
    """

    def __init__(self, maker: "SupervectorMaker", statistics: Array) -> None:
        self._maker, self._ubm, self._statistics = maker, maker.ubm, statistics
        self._device = device_of(statistics)
        self._xp = self._device.xp
        self._adapted: Adapted = adapt(maker.ubm, statistics, maker.adaptation)

    def _put(self, constants: Array) -> Array:
        return self._device.put(constants.astype(np.float32, copy=False))

    @cached_property
    def _middle(self) -> Array:
        middle: Array = 0.5 + 0.5 * self._adapted.ratios
        return middle

    @cached_property
    def _distances(self) -> Array:
        distances: Array = self._adapted.offsets / self._xp.sqrt(self._middle)
        return distances

    def normalised(self) -> Array:
        """The standard supervector: (Σᵁ)⁻¹(μˢ − μᵁ)."""
        block: Array = self._adapted.offsets / self._put(self._maker.deviations)
        return block

    def means(self) -> Array:
        block: Array = self._adapted.offsets * self._put(self._maker.deviations) + self._put(self._ubm.means)
        return block

    def weights(self) -> Array:
        return self._adapted.weights

    def likelihoods(self) -> Array:
        """The mean over all frames of log(w·N(x)), which is linear in their mean [1, z, z²]."""
        xp, statistics, size = self._xp, self._statistics, self._ubm.dimension
        means, variances = map(self._put, self._ubm.standard)
        counts, first, second = statistics[..., 0], statistics[..., 1 : 1 + size], statistics[..., 1 + size :]
        shifts, ones = first * xp.sqrt(variances), xp.ones_like(means[:, 0])
        moments = self._device.empty(len(statistics), 1 + 2 * size)
        moments[:, 0] = counts @ ones
        moments[:, 1 : 1 + size] = counts @ means + ones @ shifts
        moments[:, 1 + size :] = counts @ means**2 + ones @ (2 * means * shifts + variances * second)
        return self._ubm.joint_log_likelihoods(moments / moments[:, :1].clip(1e-6)).T

    def bhattacharyya(self) -> Array:
        """Per component: ((Σˢ + Σᵁ)/2)^−½ (μˢ − μᵁ), then diag(((Σˢ + Σᵁ)/2)^½ (Σˢ)^−½), then wᵁ/wˢ."""
        xp = self._xp
        spreads = xp.sqrt(self._middle / self._adapted.ratios)
        weights = xp.astype(self._device.put(self._ubm.weights) / self._adapted.weights, xp.float32)
        block: Array = xp.concat([self._distances, spreads, weights[..., None]], axis=2)
        return block

    def hellinger(self) -> Array:
        """√(1 − BC), with −log BC = Σ ¼·log(1 + (1 − v)²/4v) + d²/(4(1 + v))."""
        xp, ratios = self._xp, self._adapted.ratios
        terms = 2 * xp.log(1 + xp.square(1 - ratios) / (4 * ratios)) + xp.square(self._distances)
        block: Array = xp.sqrt(-xp.expm1(terms @ xp.full_like(terms[0, 0], -1 / 8)))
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
            not self.without or self.without in listed,
            f"{named('without', self.without)} is not among the blocks",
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

    def batches(self, entries: Iterable[Entry], device: Device) -> Iterator[tuple[list[str], Array]]:
        """Keys and checked statistics (n, M, 1 + 2D), few enough for their supervectors to be held."""
        checked = checked_statistics(entries, self.ubm.fingerprint, (self.ubm.size, self.ubm.dimension), 2)
        count = min(device.block(_BLOCK_UTTERANCES), device.block(_BLOCK_BYTES) // (4 * self.dimension))
        for batch in batched(checked, count, lambda _: 1):
            yield [key for key, _ in batch], np.array([matrix for _, matrix in batch], np.float32)

    def make(self, statistics: Array) -> Array:
        device = device_of(statistics)
        vectors = device.empty(len(statistics), self.dimension)
        for rows in spans(len(statistics), max(1, device.block(_CACHED_CELLS) // self.ubm.means.size)):
            formulas, columns = _Formulas(self, statistics[rows]), slice(0)
            for name in self.blocks:
                block = getattr(formulas, name)().reshape(rows.stop - rows.start, -1)
                columns = slice(columns.stop, columns.stop + block.shape[1])
                vectors[rows, columns] = block
        return vectors

    def extract(
        self,
        entries: Iterable[Entry],
        reduce: Callable[[Array], Array] = lambda vectors: vectors,
        device: Device = CPU,
    ) -> Iterator[Entry]:
        def extract_batch(batch: tuple[list[str], Array]) -> list[Entry]:
            return list(zip(batch[0], to_host(reduce(self.make(device.put(batch[1])))), strict=True))

        for extracted in device.map(extract_batch, self.batches(entries, device)):
            yield from extracted
