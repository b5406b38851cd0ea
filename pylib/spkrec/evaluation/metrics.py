"""Error rates. Tied scores pass a threshold together, and a tie for first place is an error."""

from dataclasses import dataclass

import numpy as np

from spkrec.errors import require
from spkrec.numerics.arrays import Array
from spkrec.scoring.trials import LOST_RANK, LOST_SCORE, Trials
from spkrec.settings import Settings, setting


@dataclass(frozen=True)
class Costs(Settings):
    p_target: float = setting(0.01, "prior probability of a target", low=1e-9, high=1 - 1e-9)
    c_miss: float = setting(1.0, "cost of a miss", low=1e-9)
    c_fa: float = setting(1.0, "cost of a false alarm", low=1e-9)

    @property
    def odds(self) -> float:
        """The likelihood ratio from which accepting costs less than refusing."""
        return (1 - self.p_target) * self.c_fa / (self.p_target * self.c_miss)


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

    def counts(side: Array) -> Array:
        """In the bins of `score_bins`."""
        side.sort()
        ends = np.column_stack([side.searchsorted(edges, "left"), side.searchsorted(edges, "right")])
        return np.diff(ends.ravel(), prepend=0, append=len(side))

    return rates_from_counts(counts(scores[target]), counts(scores[~target]))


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


def detection_cost(miss: Array, false_alarm: Array, costs: Costs) -> Array:
    """Normalised, so that 1 is the cost of deciding without listening."""
    cost: Array = (miss + costs.odds * false_alarm) / min(1, costs.odds)
    return cost


def min_detection_cost(miss: Array, false_alarm: Array, costs: Costs) -> Array:
    cost: Array = detection_cost(miss, false_alarm, costs).min(axis=-1)
    return cost


def logarithmic_costs(llrs: Array, target: Array) -> Array:
    """Each trial's part of Cllr, in bits. A lost trial gives no evidence either way, which costs one."""
    evidence = np.where(llrs > LOST_SCORE, llrs, 0)
    np.negative(evidence, out=evidence, where=target)
    # `logaddexp` is several times slower.
    bits: Array = (evidence.clip(0) + np.log1p(np.exp(-np.abs(evidence).clip(max=80)))) / np.log(2)
    return bits


def _least_cllr(targets: Array, others: Array) -> float:
    """From each kind of trial's shares in rising score bins."""
    from scipy.optimize import isotonic_regression

    used = targets + others > 0
    if not used.any():  # a resample that lacks one kind of trial
        return np.nan
    targets, others = targets[used], others[used]
    chances = isotonic_regression(targets / (targets + others), weights=targets + others).x
    bits = targets @ np.log2(chances.clip(1e-300)) + others @ np.log2((1 - chances).clip(1e-300))
    return float(0 - bits / 2)


def min_cllr(miss: Array, false_alarm: Array) -> Array:
    """Cllr after the best monotonic map of the scores, for each curve on the last axis."""
    curves = zip(*np.atleast_2d(np.diff(miss), -np.diff(false_alarm)), strict=True)
    return np.array([_least_cllr(*curve) for curve in curves]).reshape(miss.shape[:-1])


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
