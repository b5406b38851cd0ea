"""What is measured of one system under one protocol: figures, and curves to plot."""

from dataclasses import dataclass, field

import numpy as np

from spkrec.evaluation.intervals import Estimate, error_share, verification
from spkrec.evaluation.metrics import Costs, detection_cost, error_rates, min_detection_cost
from spkrec.numerics.arrays import Array
from spkrec.scoring.trials import LOST_SCORE

_CMC_RANKS = 20
_DET_POINTS = 400
_HISTOGRAM_BINS = 50
_LOG_ODDS = np.linspace(-7, 3, 51)


@dataclass(frozen=True)
class Measurement:
    protocol: str
    feature: str
    system: str
    figures: dict[str, Estimate]
    curves: dict[str, Array] = field(default_factory=dict)
    tables: dict[str, list[list[str]]] = field(default_factory=dict)  # by title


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


def _bayes_errors(llrs: Array, target: Array, miss: Array, false_alarm: Array) -> Array:
    """Rows of prior log odds, and the normalised costs at the ratios' own threshold and at the best one."""
    missed, refused = (
        np.searchsorted(np.sort(llrs[side]), -_LOG_ODDS) / side.sum() for side in (target, ~target)
    )
    costs = [Costs(1 / (1 + np.exp(-log_odds))) for log_odds in _LOG_ODDS]
    actual = list(map(detection_cost, missed, 1 - refused, costs))
    return np.array([_LOG_ODDS, actual, [min_detection_cost(miss, false_alarm, cost) for cost in costs]])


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
    if calibrated:
        curves["bayes"] = _bayes_errors(scores, target, miss, false_alarm)
    return figures, curves
