"""Fusion of identification scores: a weighted sum, with weights found by differential evolution."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import differential_evolution

from spkrec.numerics.arrays import Array
from spkrec.scoring.draws import Draws
from spkrec.scoring.trials import LOST_SCORE

_MOST_WEIGHT = 10.0
_POPULATION = 40
_GENERATIONS = 100
_RIVALS = 24
# Keeps the weights finite, and shared between like streams, when the fitting tests hold no errors.
_RIDGE = 1e-3


class Fused(NamedTuple):
    scores: Array  # (tests, speakers)
    weights: Array  # (fits, streams), each row as shares of the fused score's spread


def _centred(streams: Array) -> Array:
    """Each test's scores about their mean, which keeps its ranking. A lost score becomes 0: no opinion."""
    present = streams > LOST_SCORE
    totals = streams.sum(axis=2, keepdims=True, where=present, dtype=float)
    means = totals / present.sum(axis=2, keepdims=True).clip(1)
    return np.where(present, streams - means, 0).astype(np.float32)


def _scales(streams: Array) -> Array:
    spreads = np.sqrt(np.square(streams).mean(axis=(1, 2), dtype=float))
    scales: Array = (spreads > 0) / np.where(spreads > 0, spreads, 1)
    return scales


def _evolve(loss: Callable[[Array], Array], start: Array, seed: int, *, smooth: bool) -> Array:
    """Minimise a loss that takes a population (candidates, streams), from around `start`."""
    random = np.random.default_rng(seed)
    population = start.mean() * random.exponential(size=(_POPULATION, len(start)))
    population[::2] = start * random.lognormal(0, 0.5, population[::2].shape)
    population[0] = start
    found = differential_evolution(
        lambda candidates: loss(np.atleast_2d(candidates.T)),
        [(0, _MOST_WEIGHT)] * len(start),
        init=population.clip(0, _MOST_WEIGHT),
        maxiter=_GENERATIONS,
        tol=1e-3 if smooth else 0,
        polish=False,
        seed=random,
        vectorized=True,
        updating="deferred",
    )
    weights: Array = found.x
    return weights


def _cross_entropy(streams: Array, truth: Array, guess: Array) -> Callable[[Array], Array]:
    """Of each test's speaker against its closest rivals under the guessed weights; the rest add little."""
    tests = np.arange(len(truth))
    fused = np.tensordot(guess, streams, 1)
    fused[tests, truth] = -np.inf
    rivals = np.argsort(-fused, axis=1, kind="stable")[:, : min(_RIVALS, fused.shape[1] - 1)].T
    deficits = (streams[:, tests, rivals] - streams[:, None, tests, truth]).reshape(len(streams), -1)

    def loss(candidates: Array) -> Array:
        odds = np.exp((candidates.astype(np.float32) @ deficits).clip(-30, 60))
        entropies = np.log(1 + odds.reshape(len(candidates), *rivals.shape).sum(axis=1))
        total: Array = entropies.mean(axis=1, dtype=float) + _RIDGE * np.square(candidates).sum(axis=1)
        return total

    return loss


def fit_weights(streams: Array, truth: Array, seed: int) -> Array:
    """For standardised streams (streams, tests, speakers).

    A good system makes too few errors for their count to guide a fit that must carry over to other speakers,
    so this minimises the cross-entropy.
    """
    weights = np.full(len(streams), 3 / len(streams))
    for _ in range(2 if len(truth) and streams.shape[2] > 1 else 0):
        weights = _evolve(_cross_entropy(streams, truth, weights), weights, seed, smooth=True)
    return weights


def _finished(streams: Array, scores: Array, weights: list[Array]) -> Fused:
    """A trial stays lost only if every stream lost it."""
    shares = np.array(weights) / np.sum(weights, axis=1, keepdims=True)
    return Fused(np.where((streams > LOST_SCORE).any(axis=0), scores, LOST_SCORE).astype(np.float32), shares)


def fuse_held_out(streams: Array, truth: Array, folds: int, seed: int) -> Fused:
    """Each fold of speakers is scored with weights that saw neither their tests nor their models.

    With no two other speakers to fit on, the weights are equal.
    """
    centred, scores, fits = _centred(streams), np.empty(streams.shape[1:]), []
    fold_of = np.random.default_rng(seed).permutation(streams.shape[2]) % folds
    for fold in np.unique(fold_of[truth]):
        others, scored = np.flatnonzero(fold_of != fold), fold_of[truth] == fold
        fitting = _centred(streams[:, ~scored][:, :, others])
        scales = _scales(fitting if scored.size > scored.sum() and len(others) > 1 else centred)
        fitting *= scales[:, None, None]
        fits.append(fit_weights(fitting, np.searchsorted(others, truth[~scored]), seed))
        scores[scored] = np.tensordot(fits[-1] * scales, centred[:, scored], 1)
    return _finished(streams, scores, fits)


def fuse_by_rule(streams: Array, rule: str) -> Fused:
    """The mean or the maximum of each trial's scores, once each test's are standardised."""
    present, centred = streams > LOST_SCORE, _centred(streams)
    variances = np.square(centred).sum(axis=2, keepdims=True) / present.sum(axis=2, keepdims=True).clip(1)
    standard = centred / np.sqrt(np.where(variances > 0, variances, 1))
    if rule == "max":
        fused = standard.max(axis=0, where=present, initial=LOST_SCORE)
    else:
        fused = standard.sum(axis=0) / present.sum(axis=0).clip(1)
    return _finished(streams, fused, [np.ones(len(streams))])


def fuse_oracle(streams: Array, truth: Array, draws: Draws, seed: int) -> Fused:
    """The weights that make the fewest errors on the very trials that will be scored."""
    standard = _centred(streams)
    standard *= _scales(standard)[:, None, None]
    margins = draws.margins(standard, truth)
    # No weights lose a trial that every stream wins.
    contested = margins[:, (margins <= 0).any(axis=(0, 2))].mT
    flat = contested.reshape(len(streams), -1)

    def errors(candidates: Array) -> Array:
        leads = (candidates.astype(np.float32) @ flat).reshape(len(candidates), *contested.shape[1:])
        counts: Array = (leads.min(axis=1) <= 0).sum(axis=1)
        return counts

    weights = _evolve(errors, fit_weights(standard, truth, seed), seed, smooth=False)
    return _finished(streams, np.tensordot(weights, standard, 1), [weights])
