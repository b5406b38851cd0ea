"""Whole supervectors of adapted means (Campbell and others, 2006), straight from an utterance's frames."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from spkrec.gmm.mixture import Gmm
from spkrec.gmm.statistics import StatisticsMaker
from spkrec.numerics.arrays import Entry
from spkrec.numerics.devices import CPU, Device
from spkrec.settings import Settings, setting


@dataclass(frozen=True)
class MeanSupervectorSettings(Settings):
    relevance: float = setting(3.0, "frames at which a component is half adapted", low=1e-3, high=1e6)
    posterior_scale: float = setting(0.5, "below 1, more components share a frame", low=1e-3, high=100)


@dataclass(frozen=True)
class MeanSupervectors:
    ubm: Gmm
    settings: MeanSupervectorSettings

    def extract(self, entries: Iterable[Entry], device: Device = CPU) -> Iterator[Entry]:
        """√(M·w_c)·F_c/(n_c + r) for each component, whose distances bound the mixtures' KL divergence."""
        scales = np.sqrt(self.ubm.size * self.ubm.weights).astype(np.float32)[:, None]
        maker = StatisticsMaker(self.ubm, posterior_scale=self.settings.posterior_scale, device=device)
        for key, statistics in maker.extract(entries):
            counts, sums = statistics[:-1, :1], statistics[:-1, 1:]
            yield key, (sums * (scales / (counts + self.settings.relevance))).ravel()
