"""Gaussian mixtures with diagonal covariances: likelihoods, posteriors and their sums."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spkrec.errors import SpkrecError, error_context, require
from spkrec.numerics.arrays import LARGEST_VALUE, TOO_LARGE, Array, fingerprint, spans
from spkrec.numerics.devices import CPU, BlockSize, Device, device_of, to_host
from spkrec.numerics.threads import batched

# Posteriors below exp(-30) add nothing, and would become denormal numbers, which are slow.
_LEAST_LOG_POSTERIOR = -30.0
_BLOCK_POSTERIORS = BlockSize(cpu=1 << 18, gpu=1 << 26)
_LEAST_BLOCK_FRAMES = 256


def checked_frames(frames: Array, size: int) -> Array:
    """Frames of `size` dimensions on the host, in float32."""
    if frames.ndim != 2 or frames.shape[1] != size:
        raise SpkrecError(f"its shape is {frames.shape}, but the GMM takes frames of {size} dimensions")
    require(not frames.size or np.abs(frames).max() <= LARGEST_VALUE, TOO_LARGE)
    return frames.astype(np.float32, copy=False)


def checked_utterance(key: str, frames: Array, size: int) -> Array:
    with error_context(f"key {key}"):
        require(frames.size, "it has no frames")
        return checked_frames(frames, size)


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
        require(
            sizes_agree and self.means.ndim == 2 and self.means.size,
            "a GMM's weights, means and variances differ in size",
        )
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

    def coefficients(self, weights: Array, means: Array, variances: Array) -> Array:
        """log(w·N(x)) is their product with `expand(x)`, for any mixture in this one's standard units."""
        _, deviation = self.units
        exponent = np.log(2 * np.pi * variances * deviation.astype(np.float64) ** 2) + means**2 / variances
        constants = np.log(weights) - 0.5 * exponent.sum(axis=1)
        return np.column_stack([constants, means / variances, -0.5 / variances]).astype(np.float32)

    @cached_property
    def _coefficients(self) -> Array:
        return self.coefficients(self.weights, *self.standard)

    def expand(self, frames: Array) -> Array:
        """Rows of [1, z, z²], from `checked_frames` on any device."""
        size, device = self.dimension, device_of(frames)
        centre, deviation = map(device.put, self.units)
        standard = frames - centre
        standard /= deviation
        expanded = device.empty(len(frames), 1 + 2 * size)
        expanded[:, 0] = 1
        expanded[:, 1 : 1 + size] = standard
        standard *= standard
        expanded[:, 1 + size :] = standard
        return expanded

    def joint_log_likelihoods(self, expanded: Array, posterior_scale: float = 1.0) -> Array:
        """Scaled log(w·N(x)) as (components, frames): reductions over components run along whole rows."""
        joint: Array = device_of(expanded).put(self._coefficients * np.float32(posterior_scale)) @ expanded.T
        return joint

    def _unnormalised_posteriors(
        self, expanded: Array, posterior_scale: float = 1.0
    ) -> tuple[Array, Array, Array]:
        xp, joint = device_of(expanded).xp, self.joint_log_likelihoods(expanded, posterior_scale)
        peak = xp.max(joint, axis=0)
        joint -= peak
        xp.exp(xp.clip(joint, _LEAST_LOG_POSTERIOR, 0.0, out=joint), out=joint)
        totals = xp.ones_like(joint[:, 0]) @ joint  # twice as fast as a sum
        return joint, totals, peak + xp.log(totals)

    def posteriors(self, frames: Array) -> tuple[Array, Array]:
        """Posteriors (frames, M), and each frame's log-likelihood."""
        expanded = self.expand(checked_frames(frames, self.dimension))
        shares, totals, log_likelihoods = self._unnormalised_posteriors(expanded)
        return (shares / totals).T, log_likelihoods

    def moments(
        self, utterances: Sequence[Array], order: int, device: Device, posterior_scale: float = 1.0
    ) -> tuple[Array, float]:
        """Σγ·[1, z, z²] of each utterance (n, M, 1 + order·D) on the device, and their total log-likelihood.

        Short utterances share a block of posteriors. Long ones are cut up, and their sums are in float64.
        """
        xp, columns = device.xp, 1 + order * self.dimension
        most = max(_LEAST_BLOCK_FRAMES, device.block(_BLOCK_POSTERIORS) // self.size)
        pieces = [
            (index, frames[part])
            for index, frames in enumerate(utterances)
            for part in spans(len(frames), 2 * most)
        ]
        are_whole = all(0 < len(frames) <= 2 * most for frames in utterances)
        moments = (device.empty if are_whole else device.zeros)(len(utterances), self.size, columns)
        log_likelihood = device.zeros()
        for block in batched(pieces, most, lambda piece: len(piece[1])):
            expanded = self.expand(device.put(np.concatenate([frames for _, frames in block])))
            shares, totals, log_likelihoods = self._unnormalised_posteriors(expanded, posterior_scale)
            log_likelihood += xp.sum(log_likelihoods, dtype=xp.float64)
            scaled, own = expanded[:, :columns] / totals[:, None], slice(0)
            for index, frames in block:
                own = slice(own.stop, own.stop + len(frames))
                if are_whole:
                    xp.matmul(shares[:, own], scaled[own], out=moments[index])
                else:
                    moments[index] += shares[:, own] @ scaled[own]
        return moments, float(log_likelihood)

    def accumulate(self, frames: Array, device: Device = CPU) -> GmmSums:
        """The E-step, on `checked_frames`."""
        moments, log_likelihood = self.moments([frames], 2, device)
        return GmmSums(to_host(moments)[0].astype(np.float64), log_likelihood, len(frames))

    def sample(self, count: int, random: "np.random.Generator") -> Array:
        chosen = random.choice(self.size, count, p=self.weights / self.weights.sum())
        frames: Array = random.normal(self.means[chosen], np.sqrt(self.variances[chosen]))
        return frames.astype(np.float32)
