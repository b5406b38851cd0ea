"""Figures with 95% intervals, by resampling the tests' speakers.

The resamples depend only on the number of speakers, so two systems' replicates are paired.

Resampling alone cannot draw an error that never happened, and would give no errors the interval [0, 0]. So
half of the replicates get one more test that fails, and the others one that passes, with a random weight.
With no errors in n tests, the upper end is then 3.7 / (n + 3.7), close to Clopper and Pearson's exact one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spkrec.evaluation.metrics import (
    Costs,
    detection_cost,
    equal_error_rate,
    error_rates,
    logarithmic_costs,
    min_cllr,
    min_detection_cost,
    rates_from_counts,
    score_bins,
)
from spkrec.numerics.arrays import Array, evenly_spaced, spans

REPLICATES = 1000
_MOST_EDGES = 1024
_BLOCK_SPEAKERS = 1024
_BLOCK_TRIALS = 1 << 17


class Estimate(NamedTuple):
    value: float
    replicates: Array  # NaN where a resample lacks the trials that the figure needs

    def interval(self) -> tuple[float, float]:
        low, high = np.nanpercentile(self.replicates, [2.5, 97.5])
        return min(float(low), self.value), max(float(high), self.value)

    def minus(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.replicates - other.replicates)


def _resamples(speakers: int) -> Iterator[tuple[slice, Array]]:
    """How often each replicate draws each speaker, a block of speakers at a time."""
    random = np.random.default_rng(0)
    blocks = list(spans(speakers, _BLOCK_SPEAKERS))
    draws = random.multinomial(
        speakers, [(block.stop - block.start) / speakers for block in blocks], REPLICATES
    )
    for block, drawn in zip(blocks, draws.T, strict=True):
        size = block.stop - block.start
        yield block, random.multinomial(drawn, np.full(size, 1 / size)).astype(np.float64)


def _unseen_tests() -> tuple[Array, Array]:
    """Each replicate's weights for the extra failure and the extra pass: an exponential's upper quantiles."""
    shares = (np.arange(REPLICATES) + 0.5) / REPLICATES
    return -np.log1p(-shares) * (shares > 0.5), -np.log(shares) * (shares < 0.5)


def _resampled_counts(
    speaker: Array, bins: Array, speakers: int, size: int, weights: Array | None = None
) -> Array:
    """(replicates, size): what falls in each bin."""
    counts = np.zeros((REPLICATES, size))
    for block, drawn in _resamples(speakers):
        inside = (speaker >= block.start) & (speaker < block.stop)
        cells = (speaker[inside] - block.start) * size + bins[inside]
        own = np.bincount(cells, None if weights is None else weights[inside], drawn.shape[1] * size)
        counts += drawn @ own.reshape(-1, size).astype(np.float64)
    return counts


def error_share(errors: Array, speaker: Array, attempts: Array | None = None) -> Estimate:
    """Per cent, from each test's errors and attempts (one by default), and its speaker's index."""
    attempts = np.ones(len(errors)) if attempts is None else attempts
    bins, weights = np.repeat([0, 1], len(errors)), np.concatenate([errors, attempts])
    wrong, total = _resampled_counts(np.tile(speaker, 2), bins, speaker.max() + 1, 2, weights).T
    failure, success = np.multiply(_unseen_tests(), attempts.mean() * (total > 0))
    with np.errstate(invalid="ignore"):
        replicates = 100 * (wrong + failure) / (total + failure + success)
        return Estimate(float(100 * errors.sum() / attempts.sum()), replicates)


def _decision_figures(llrs: Array, target: Array, speaker: Array, costs: Costs) -> dict[str, Estimate]:
    """`act_dcf` and `cllr`, each from the mean over targets and the mean over non-targets of some loss."""
    speakers = speaker.max() + 1
    own = np.zeros((speakers, 6))
    for rows in spans(len(llrs), _BLOCK_TRIALS):
        values, truth = llrs[rows], target[rows]
        losses = (values >= np.log(costs.odds)) != truth, logarithmic_costs(values, truth), None
        cells = 2 * speaker[rows] + ~truth
        own += np.hstack([np.bincount(cells, loss, 2 * speakers).reshape(-1, 2) for loss in losses])
    sums = np.vstack([own.sum(axis=0), sum(drawn @ own[block] for block, drawn in _resamples(speakers))])
    unseen = np.append(0, _unseen_tests()[0])[:, None] * (sums[:, 4:] > 0)
    errors, bits = (sums[:, :2] + unseen) / (sums[:, 4:] + unseen), sums[:, 2:4] / sums[:, 4:]
    figures = {"act_dcf": detection_cost(errors[:, 0], errors[:, 1], costs), "cllr": bits.mean(axis=1)}
    return {name: Estimate(float(values[0]), values[1:]) for name, values in figures.items()}


def verification(
    scores: Array,
    target: Array,
    speaker: Array,
    costs: Costs,
    *,
    calibrated: bool = False,
    resample: bool = True,
) -> dict[str, Estimate]:
    """`eer` and `min_dcf`, and for log-likelihood ratios `act_dcf`, `cllr` and `min_cllr`.

    The values are exact; replicates use thresholds at up to 1,024 targets' scores. Without `resample`,
    only the values mean anything.
    """
    exact = error_rates(scores, target)
    edges = np.unique(scores[target])
    edges = edges[evenly_spaced(len(edges), _MOST_EDGES)]
    size = 2 * len(edges) + 1
    counts = np.empty((0, 2 * size))
    if resample:
        bins = score_bins(scores, edges) + size * ~target
        counts = _resampled_counts(speaker, bins, speaker.max() + 1, 2 * size)
        # The unseen errors are a target in the lowest bin, and a non-target in the highest.
        counts[:, 0] += _unseen_tests()[0] * counts[:, :size].any(axis=1)
        counts[:, -1] += _unseen_tests()[0] * counts[:, size:].any(axis=1)
    with np.errstate(invalid="ignore"):
        resampled = rates_from_counts(counts[:, :size], counts[:, size:])
        figures = {
            "eer": Estimate(float(equal_error_rate(*exact)), equal_error_rate(*resampled)),
            "min_dcf": Estimate(
                float(min_detection_cost(*exact, costs)), min_detection_cost(*resampled, costs)
            ),
        }
        if calibrated:
            figures |= _decision_figures(scores, target, speaker, costs)
            figures["min_cllr"] = Estimate(float(min_cllr(*exact)), min_cllr(*resampled))
        return figures
