"""Ridge regression."""

import numpy as np

from spkrec.numerics.arrays import Array
from spkrec.numerics.cholesky import inverse_cholesky


def typical_length(rows: Array) -> float:
    """Root-mean-square length. A penalty means the same only for data scaled by it."""
    return float(np.sqrt(np.einsum("ij,ij->", rows, rows, dtype=np.float64) / len(rows)))


def gram_for_solving(rows: Array, penalty: float, *, rough: bool) -> tuple[Array, Array]:
    """RRᵀ, and R in the same precision.

    That is float32 if four digits will do and RRᵀ + penalty·I is, by its row sums, well conditioned.
    """
    if rough:
        single = rows.astype(np.float32)
        gram = single @ single.T
        if np.abs(gram).sum(axis=1).max() < 1e3 * penalty:
            return gram, single
    return rows @ rows.T, rows


def inverse_factor(matrix: Array, diagonal: Array | float) -> Array:
    """K with KᵀK = (matrix + diag(diagonal))⁻¹, for LDRL's innermost loop, which needs K itself."""
    shifted = matrix.copy()
    shifted[np.diag_indices(len(matrix))] += diagonal
    factor: Array = inverse_cholesky(shifted[None])[0]
    return factor


def penalised_solve(gram: Array, penalty: float, right: Array) -> Array:
    """(gram + penalty·I)⁻¹·right. It overwrites the Gram matrix."""
    from scipy.linalg import cho_factor, cho_solve

    gram[np.diag_indices(len(gram))] += penalty
    factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)  # the transpose spares a copy
    solution: Array = cho_solve(factor, right, check_finite=False)
    return solution


def ridge_solution(basis: Array, target: Array, penalty: float, *, rough: bool = False) -> Array:
    """The S that minimises ‖Z − BS‖² + penalty·‖S‖², through the smaller of BᵀB and BBᵀ.

    This is in LDRL's loop. With `penalised_solve` here, training took 1.3 to 1.8 times as long.
    """
    is_wide = basis.shape[1] > len(basis)
    gram, rows = gram_for_solving(basis if is_wide else basis.T, penalty, rough=rough)
    factor = inverse_factor(gram, penalty)
    inverse, right = factor.T @ factor, target.astype(gram.dtype) if rough else target
    solution: Array = rows.T @ (inverse @ right) if is_wide else inverse @ (rows @ right)
    return solution.astype(np.result_type(basis, target), copy=False)
