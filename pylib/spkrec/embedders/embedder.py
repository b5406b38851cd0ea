"""Whatever turns an utterance's frames into one vector."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from spkrec.gmm.mixture import Gmm
from spkrec.gmm.statistics import StatisticsMaker
from spkrec.numerics.arrays import Entry


class Embedder(Protocol):
    def extract(self, entries: Iterable[Entry]) -> Iterator[Entry]: ...


@dataclass(frozen=True)
class ReducedStatistics:
    """compute-stats, and then an i-vector extractor or a supervector PCA."""

    ubm: Gmm
    order: int
    frame_weight: float
    reducer: Embedder

    def extract(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        return self.reducer.extract(StatisticsMaker(self.ubm, self.order, self.frame_weight).extract(entries))
