"""Calibration and fusion by logistic regression (Brümmer and others, 2007): scores to likelihood ratios."""

from dataclasses import dataclass, replace

import numpy as np

from spkrec.backends.ready import load_ready
from spkrec.errors import require
from spkrec.numerics.arrays import Array
from spkrec.scoring.open_set import USUAL_STRANGERS, Strangers, discount_for
from spkrec.scoring.trials import LOST_SCORE
from spkrec.settings import Settings, setting

_RIDGE_TRIALS = 0.01
# A calibration that is being adapted counts for as much as trials of this many speakers' models.
_START_MODELS = 60


@dataclass(frozen=True)
class CalibrationSettings(Settings):
    p_target: float = setting(0.5, "prior at which the fit matters most", low=1e-6, high=1 - 1e-6)
    shrinkage: float = setting(2.0, "pull of the systems' weights towards each other, in trials", low=0)
    llr_offset: float = setting(0.0, "lower all ratios by this share of the targets' mean", low=0, high=1)


@dataclass(frozen=True)
class Calibration:
    """The natural log-likelihood ratio is Σ wᵢ·sᵢ + b."""

    weights: Array
    offset: float
    strangers: Strangers = USUAL_STRANGERS

    def apply(self, scores: Array) -> Array:
        """From (systems, ...). What any system lost stays lost."""
        count = len(self.weights)
        require(len(scores) == count, f"the calibration is for {count} systems' scores, not {len(scores)}")
        llrs = np.tensordot(self.weights, scores, 1) + self.offset
        return np.where(scores.min(axis=0) > LOST_SCORE, llrs, LOST_SCORE)

    def allowing_for(self, found: Strangers) -> "Calibration":
        """With the discount built in that strangers call for, who were `found` to score so."""
        usual = self.strangers.mean
        discount = discount_for(self.strangers, np.array([found.mean]), np.array([found.deviation]))
        lift, spread = float(discount.lift[0]), float(discount.spread[0])
        return replace(
            self, weights=self.weights / spread, offset=usual + (self.offset - usual - lift) / spread
        )


def _minimise(design: Array, wanted: Array, shares: Array, shift: float, penalty: Array) -> Array:
    """The θ of least Σ share·cross-entropy(wanted, σ(design·θ + shift)) + ½θᵀPθ."""
    from scipy.optimize import minimize
    from scipy.special import expit

    def loss_and_gradient(point: Array) -> tuple[float, Array]:
        odds = design @ point + shift
        loss = shares @ (np.logaddexp(0, odds) - wanted * odds) + point @ penalty @ point / 2
        return float(loss), (shares * (expit(odds) - wanted)) @ design + penalty @ point

    def curvature(point: Array) -> Array:
        chances = expit(design @ point + shift)
        hessian: Array = (design.T * (shares * chances * (1 - chances))) @ design + penalty
        return hessian

    start = np.zeros(design.shape[1])
    found = minimize(loss_and_gradient, start, method="trust-exact", jac=True, hess=curvature, tol=1e-10)
    return np.asarray(found.x)


def train_calibration(scores: Array, target: Array, settings: CalibrationSettings) -> Calibration:
    """From (systems, trials). Lost trials are left out.

    The penalties act on standardised scores, and fade with the number of trials in the rarer class. The ridge
    keeps the ratios finite when a few trials happen to be told apart without error.
    """
    present = scores.min(axis=0) > LOST_SCORE
    scores, target, prior = scores[:, present], target[present], settings.p_target
    require(target.any() and not target.all(), "calibration needs both target and non-target trials")
    require(np.abs(scores).max() < -LOST_SCORE, "a score is beyond 1e9, which cannot be real data")
    counts = np.where(target, target.sum(), (~target).sum())
    shares = np.where(target, prior, 1 - prior) / counts
    means = scores @ shares
    deviations = np.sqrt(np.square(scores.T - means).T @ shares)
    deviations[deviations <= 1e-12 * np.abs(means)] = np.inf  # a constant says nothing
    design = np.column_stack([(scores.T - means) / deviations, np.ones(len(target))])
    identity = np.eye(len(scores))
    penalty = settings.shrinkage * (identity - 1 / len(scores)) + _RIDGE_TRIALS * identity
    point = _minimise(
        design,
        target.astype(float),
        shares,
        np.log(prior / (1 - prior)),
        np.pad(penalty / counts.min(), (0, 1)),
    )
    weights = point[:-1] / deviations
    discount = settings.llr_offset * max(0.0, np.mean(design[target] @ point))
    calibration = Calibration(weights, float(point[-1] - weights @ means - discount))
    return replace(calibration, strangers=Strangers.from_llrs(calibration.apply(scores[:, ~target])))


def ready_calibration() -> Calibration:
    """For cosines of the default network's embeddings, after its ready transform."""
    weight, offset, *strangers = map(float, load_ready().calibration)
    return Calibration(np.array([weight]), offset, Strangers(*strangers))


def adapted(start: Calibration, fitted: Calibration, models: int) -> Calibration:
    """For cosines: part of the way from `start` to one that was `fitted` on this many speakers' models."""
    count = len(start.weights)
    require(
        len(fitted.weights) == count, f"it starts from {count} system's scores, not {len(fitted.weights)}"
    )
    assert start.strangers.ceiling is not None
    share = models / (models + _START_MODELS)

    def between(first: float, second: float) -> float:
        return first + share * (second - first)

    weights = start.weights + share * (fitted.weights - start.weights)
    offset = between(start.offset, fitted.offset)
    strangers = Strangers(
        between(start.strangers.mean, fitted.strangers.mean),
        between(start.strangers.deviation, fitted.strangers.deviation),
        float(weights[0] * (start.strangers.ceiling - start.offset) / start.weights[0] + offset),
    )
    return Calibration(weights, offset, strangers)
