"""Soft nuisance attribute projection (after Solomonoff and others, 2005), for vectors of any size."""

import numpy as np

from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.errors import require
from spkrec.numerics.arrays import Array, spans
from spkrec.numerics.linalg import descending_eigen, orthonormal_basis

_SPARE_DIRECTIONS = 20
_POWER_ITERATIONS = 3
_BLOCK_VECTORS = 512
# A nuisance keeps this many times the variance of an ordinary direction, since it also carries some voice.
_VARIANCE_KEPT = 10
_DAMPED_DIRECTIONS = 32


def fit_nuisance(data: LabelledEmbeddings, rank: int) -> Array:
    """V (D, rank) such that x − xVVᵀ damps the directions in which one speaker's vectors vary most.

    A direction of within-speaker variance v shrinks by √(10·floor/v), where the floor is the mean variance
    of the directions that are not chosen. Subspace iteration finds them without a D×D matrix.
    """
    size, means = data.vectors.shape[1], data.means.astype(np.float32)
    rank = max(1, min(rank, size // 2, data.degrees_within // 2, len(data.speakers)))
    basis = np.random.default_rng(0).standard_normal((size, min(size, rank + _SPARE_DIRECTIONS)), np.float32)
    for iteration in range(_POWER_ITERATIONS + 1):
        product, total = np.zeros_like(basis), 0.0
        for block in spans(len(data.labels), _BLOCK_VECTORS):
            residuals = data.vectors[block] - means[data.labels[block]]
            product += residuals.T @ (residuals @ basis)
            total += float(np.vdot(residuals, residuals))
        require(total > 0, "NAP needs a speaker with two different utterances")
        if iteration < _POWER_ITERATIONS:
            basis = orthonormal_basis(product / total)
    variances, rotation = descending_eigen((basis.T @ product).astype(np.float64))
    variances, rotation = variances[:rank].clip(total * 1e-12), rotation[:, :rank]
    floor = max(total - variances.sum(), 0) / max(1, size - len(variances))
    kept = np.sqrt(_VARIANCE_KEPT * floor / variances).clip(max=1)
    nuisance: Array = basis @ (rotation * np.sqrt(1 - kept)).astype(np.float32)
    return nuisance


def damping(movements: Array, strength: float) -> Array:
    """V such that x − xVVᵀ whitens the covariance I + strength·C, where C is that of the rows at unit scale.

    A small strength trusts that a network's space is nearly right as it stands.
    """
    variances, directions = descending_eigen(movements.T @ movements)
    relative = variances[:_DAMPED_DIRECTIONS].clip(0) / max(variances.mean(), 1e-30)
    kept = (1 + strength * relative) ** -0.5
    nuisance: Array = directions[:, :_DAMPED_DIRECTIONS] * np.sqrt(1 - kept)
    return nuisance.astype(np.float32)
