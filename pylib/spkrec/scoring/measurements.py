"""What is measured of one system under one protocol: figures, and curves to plot."""

from dataclasses import dataclass, field

import numpy as np

from spkrec.arrays import Array
from spkrec.scoring.intervals import Estimate, error_share, verification
from spkrec.scoring.metrics import Costs, error_rates
from spkrec.scoring.trials import LOST_SCORE

_CMC_RANKS = 20
_DET_POINTS = 400
_HISTOGRAM_BINS = 50


@dataclass(frozen=True)
class Measurement:
    protocol: str
    feature: str
    system: str
    figures: dict[str, Estimate]
    curves: dict[str, Array] = field(default_factory=dict)


def speaker_indices(speakers: list[str] | Array) -> Array:
    return np.unique(speakers, return_inverse=True)[1]


def identification_figures(ranks: Array, speaker: Array, top: int = 5) -> dict[str, Estimate]:
    return {
        "id_error": error_share(ranks >= 1, speaker),
        f"top{top}_error": error_share(ranks >= top, speaker),
    }


def measure_identification(
    ranks: Array, speaker: Array, enrolled: int
) -> tuple[dict[str, Estimate], dict[str, Array]]:
    found = [100 * np.mean(ranks < rank) for rank in range(1, min(enrolled, _CMC_RANKS) + 1)]
    return identification_figures(ranks, speaker), {"cmc": np.array(found)}


def measure_verification(
    scores: Array, target: Array, speaker: Array, costs: Costs, calibrated: bool = False
) -> tuple[dict[str, Estimate], dict[str, Array]]:
    figures = verification(scores, target, speaker, costs, calibrated=calibrated)
    miss, false_alarm = error_rates(scores, target)
    # Points spread evenly along the curve as it is drawn, which stretches both tails.
    position = np.log((miss + 1e-6) / (false_alarm + 1e-6))
    points = np.unique(np.searchsorted(position, np.linspace(position[0], position[-1], _DET_POINTS)))
    points = points.clip(max=len(miss) - 1)
    real = scores > LOST_SCORE
    edges = np.histogram_bin_edges(scores[real], _HISTOGRAM_BINS)
    curves = {
        "det": np.array([false_alarm[points], miss[points]]),
        "histogram_edges": edges,
        "histogram": np.array([np.histogram(scores[real & side], edges)[0] for side in (target, ~target)]),
    }
    return figures, curves
