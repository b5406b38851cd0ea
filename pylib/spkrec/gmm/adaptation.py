"""MAP adaptation of a UBM's weights, means and variances (Reynolds, Quatieri and Dunn, 2000)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from spkrec.errors import require
from spkrec.gmm.mixture import Gmm
from spkrec.limits import named
from spkrec.numerics.arrays import Array
from spkrec.numerics.devices import device_of
from spkrec.settings import Settings, setting

_PARTS = ("weights", "means", "variances")
_TINY_COUNT = 1e-20


@dataclass(frozen=True)
class MapSettings(Settings):
    relevance: float = setting(16.0, "frames at which a component is half adapted", low=1e-3, high=1e6)
    adapt: str = setting(",".join(_PARTS), "the parameters to adapt")
    variance_floor: float = setting(0.01, "least adapted variance, as a share of the UBM's", low=1e-6, high=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        is_known = set(self.adapt.split(",")) <= set(_PARTS)
        require(is_known, f"{named('adapt', self.adapt)}: list some of {', '.join(_PARTS)}")

    @property
    def order(self) -> int:
        """Of the statistics that this needs."""
        return 2 if "variances" in self.adapt else 1


class Adapted(NamedTuple):
    """A batch of GMMs, in the UBM's units."""

    weights: Array  # (n, M)
    offsets: Array  # (n, M, D): (μ − μᵁ)/σᵁ
    ratios: Array  # (n, M, D): σ²/σᵁ²


def adapt(ubm: Gmm, statistics: Array, settings: MapSettings) -> Adapted:
    """From whitened statistics (n, M, 1 + order·D), which hold n, F and S for each component.

    With α = n/(n + r): the weight is proportional to α·n/T + (1 − α)·w, the offset is F/(n + r), and the
    ratio is (S + r)/(n + r) − offset². A component that saw no frames keeps the UBM's mean and variance.
    """
    size, relevance, device = ubm.dimension, settings.relevance, device_of(statistics)
    xp, counts = device.xp, statistics[..., 0]
    inverse = 1 / (counts + relevance)
    weights = xp.broadcast_to(device.put(ubm.weights), counts.shape)
    if "weights" in settings.adapt:
        shares = counts / xp.sum(counts, axis=1, keepdims=True).clip(_TINY_COUNT)
        weights = (counts * shares + relevance * weights) * inverse
        weights /= xp.sum(weights, axis=1, keepdims=True)
    first = statistics[..., 1 : 1 + size]
    offsets = first * inverse[..., None] if "means" in settings.adapt else xp.zeros_like(first)
    if "variances" not in settings.adapt:
        return Adapted(weights, offsets, xp.ones_like(offsets))
    ratios = statistics[..., 1 + size :] + relevance
    ratios *= inverse[..., None]
    ratios -= xp.square(offsets)
    return Adapted(weights, offsets, xp.clip(ratios, settings.variance_floor, math.inf, out=ratios))
