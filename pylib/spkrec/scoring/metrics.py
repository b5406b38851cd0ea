"""Error rates. Tied scores pass a threshold together, and a tie for first place is an error."""

from dataclasses import dataclass

import numpy as np

from spkrec.arrays import Array
from spkrec.errors import require
from spkrec.scoring.trials import LOST_RANK, LOST_SCORE, Trials
from spkrec.settings import Settings, setting


@dataclass(frozen=True)
class Costs(Settings):
    p_target: float = setting(0.01, "prior probability of a target", low=1e-9, high=1 - 1e-9)
    c_miss: float = setting(1.0, "cost of a miss", low=1e-9)
    c_fa: float = setting(1.0, "cost of a false alarm", low=1e-9)


def rates_from_counts(targets: Array, nontargets: Array) -> tuple[Array, Array]:
    """Miss and false-alarm rates at each threshold, from counts in rising score bins on the last axis."""

    def share_below(counts: Array) -> Array:
        running = np.cumsum(np.insert(counts, 0, 0, axis=-1), axis=-1)
        shares: Array = running / running[..., -1:]
        return shares

    return share_below(targets), 1 - share_below(nontargets)


def score_bins(scores: Array, edges: Array) -> Array:
    """Bin 2i+1 holds scores equal to edge i, and the even bins those between. Edges at every target's score
    give the exact curve, since a run of non-targets is a straight line."""
    below = np.searchsorted(edges, scores)
    bins: Array = 2 * below + (edges.take(below, mode="clip") == scores)
    return bins


def error_rates(scores: Array, target: Array) -> tuple[Array, Array]:
    require(target.any() and not target.all(), "verification needs both target and non-target trials")
    edges = np.unique(scores[target])
    sides = (np.sort(scores[target]), np.sort(scores[~target]))
    return rates_from_counts(
        *(np.bincount(score_bins(side, edges), None, 2 * len(edges) + 1) for side in sides)
    )


def equal_error_rate(miss: Array, false_alarm: Array) -> Array:
    """Per cent, where the straight lines between the curve's points cross miss = false alarm."""
    gap = miss - false_alarm
    after = (gap >= 0).argmax(axis=-1, keepdims=True)
    (gap_0, miss_0), (gap_1, miss_1) = (
        [np.take_along_axis(values, index, -1)[..., 0] for values in (gap, miss)]
        for index in (after - 1, after)
    )
    rate: Array = 100 * (miss_0 + (miss_1 - miss_0) * gap_0 / (gap_0 - gap_1))
    return rate


def min_detection_cost(miss: Array, false_alarm: Array, costs: Costs) -> Array:
    """Normalised, so that 1 is the cost of deciding without listening."""
    miss_weight, alarm_weight = costs.p_target * costs.c_miss, (1 - costs.p_target) * costs.c_fa
    cost: Array = (miss_weight * miss + alarm_weight * false_alarm).min(axis=-1) / min(
        miss_weight, alarm_weight
    )
    return cost


def ranks_in_matrix(scores: Array, truth: Array) -> Array:
    """For scores (tests, speakers): how many wrong speakers score at least as high as each test's own."""
    ranks: Array = (scores >= scores[np.arange(len(truth)), truth, None]).sum(axis=1) - 1
    return ranks


def ranks_in_trials(trials: Trials, scores: Array) -> tuple[Array, Array]:
    """The tests that have one target and some non-targets, and their ranks."""
    count = len(trials.tests)
    own = np.zeros(count)
    own[trials.test[trials.target]] = scores[trials.target]
    ranks = np.bincount(trials.test[~trials.target & (scores >= own[trials.test])], None, count)
    one_target = np.bincount(trials.test[trials.target], None, count) == 1
    tests = np.flatnonzero(one_target & (np.bincount(trials.test, None, count) > 1))
    return tests, np.where(own > LOST_SCORE, ranks, LOST_RANK)[tests]
