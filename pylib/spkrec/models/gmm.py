"""Gaussian mixtures with diagonal covariances: likelihoods, posteriors and their sums."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spkrec.arrays import LARGEST_VALUE, TOO_LARGE, Array, fingerprint, spans
from spkrec.errors import SpkrecError, require

# Posteriors below exp(-30) add nothing, and would become denormal numbers, which are slow.
_LEAST_LOG_POSTERIOR = -30.0
_BLOCK_POSTERIORS = 1 << 17
_LEAST_BLOCK_FRAMES = 256


@dataclass(frozen=True)
class GmmSums:
    """Σγ·[1, z, z²] per component (M, 1+2D), where z is a frame in the GMM's standard units."""

    moments: Array
    log_likelihood: float
    frames: int


@dataclass(frozen=True)
class Gmm:
    """Weights (M,), means (M, D) and variances (M, D), in float64."""

    weights: Array
    means: Array
    variances: Array

    def __post_init__(self) -> None:
        sizes_agree = self.means.shape == self.variances.shape == (*self.weights.shape, self.means.shape[-1])
        require(sizes_agree and self.means.size, "a GMM's weights, means and variances differ in size")
        require(
            self.weights.min() > 0 and self.variances.min() > 0, "a GMM needs positive weights and variances"
        )

    @property
    def size(self) -> int:
        return len(self.weights)

    @property
    def dimension(self) -> int:
        return int(self.means.shape[1])

    @cached_property
    def fingerprint(self) -> int:
        return fingerprint(self.weights, self.means, self.variances)

    @cached_property
    def units(self) -> tuple[Array, Array]:
        """The overall mean and deviation. Standardising frames by them keeps float32 exact enough."""
        centre = self.weights @ self.means
        deviation = np.sqrt(self.weights @ (self.variances + (self.means - centre) ** 2))
        return centre.astype(np.float32), deviation.astype(np.float32)

    @cached_property
    def standard(self) -> tuple[Array, Array]:
        """Means and variances in standard units."""
        centre, deviation = self.units
        return (self.means - centre) / deviation, self.variances / deviation.astype(np.float64) ** 2

    def log_constants(self) -> Array:
        """log(w·N(0)) per component."""
        exponent = np.log(2 * np.pi * self.variances) + self.means**2 / self.variances
        constants: Array = np.log(self.weights) - 0.5 * exponent.sum(axis=1)
        return constants

    @cached_property
    def _coefficients(self) -> Array:
        means, variances = self.standard
        exponent = np.log(2 * np.pi * self.variances) + means**2 / variances
        constants = np.log(self.weights) - 0.5 * exponent.sum(axis=1)
        return np.column_stack([constants, means / variances, -0.5 / variances]).astype(np.float32)

    def expand(self, frames: Array) -> Array:
        """Rows of [1, z, z²]."""
        size = self.dimension
        if frames.ndim != 2 or frames.shape[1] != size:
            raise SpkrecError(f"its shape is {frames.shape}, but the GMM takes frames of {size} dimensions")
        require(not frames.size or np.abs(frames).max() <= LARGEST_VALUE, TOO_LARGE)
        centre, deviation = self.units
        standard = np.subtract(frames, centre, dtype=np.float32)
        standard /= deviation
        expanded = np.empty((len(frames), 1 + 2 * size), np.float32)
        expanded[:, 0] = 1
        expanded[:, 1 : 1 + size] = standard
        expanded[:, 1 + size :] = np.square(standard, out=standard)
        return expanded

    def joint_log_likelihoods(self, expanded: Array) -> Array:
        """log(w·N(x)) as (components, frames): reductions over components then run along whole rows."""
        joint: Array = self._coefficients @ expanded.T
        return joint

    def _unnormalised_posteriors(self, expanded: Array) -> tuple[Array, Array, Array]:
        joint = self.joint_log_likelihoods(expanded)
        peak = joint.max(axis=0)
        joint -= peak
        np.exp(joint.clip(_LEAST_LOG_POSTERIOR, 0, out=joint), out=joint)
        totals = joint.sum(axis=0)
        return joint, totals, peak + np.log(totals)

    def posteriors(self, frames: Array) -> tuple[Array, Array]:
        """Posteriors (frames, M), and each frame's log-likelihood."""
        shares, totals, log_likelihoods = self._unnormalised_posteriors(self.expand(frames))
        return (shares / totals).T, log_likelihoods

    def accumulate(self, frames: Array, order: int = 2) -> GmmSums:
        """The E-step. With order 1 the moments stop at Σγ·z."""
        columns = 1 + order * self.dimension
        moments = np.zeros((self.size, columns))
        log_likelihood = 0.0
        for block in spans(len(frames), max(_LEAST_BLOCK_FRAMES, _BLOCK_POSTERIORS // self.size)):
            expanded = self.expand(frames[block])
            shares, totals, log_likelihoods = self._unnormalised_posteriors(expanded)
            moments += shares @ (expanded[:, :columns] / totals[:, None])
            log_likelihood += float(log_likelihoods.sum(dtype=np.float64))
        return GmmSums(moments, log_likelihood, len(frames))

    def sample(self, count: int, random: "np.random.Generator") -> Array:
        chosen = random.choice(self.size, count, p=self.weights / self.weights.sum())
        frames: Array = random.normal(self.means[chosen], np.sqrt(self.variances[chosen]))
        return frames.astype(np.float32)
