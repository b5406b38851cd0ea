"""Ridge regression."""

import numpy as np

from spkrec.arrays import Array
from spkrec.models.linalg import inverse_cholesky


def typical_length(rows: Array) -> float:
    """Root-mean-square length. A penalty means the same only for data scaled by it."""
    return float(np.sqrt(np.einsum("ij,ij->", rows, rows, dtype=np.float64) / len(rows)))


def inverse_factor(matrix: Array, diagonal: Array | float) -> Array:
    """K with KᵀK = (matrix + diag(diagonal))⁻¹."""
    shifted = matrix.copy()
    shifted[np.diag_indices(len(matrix))] += diagonal
    factor: Array = inverse_cholesky(shifted[None])[0]
    return factor


def ridge_solution(basis: Array, target: Array, penalty: float) -> Array:
    """The S that minimises ‖Z − BS‖² + penalty·‖S‖², through the smaller of BᵀB and BBᵀ."""
    is_wide = basis.shape[1] > len(basis)
    factor = inverse_factor(basis @ basis.T if is_wide else basis.T @ basis, penalty)
    inverse = factor.T @ factor
    solution: Array = basis.T @ (inverse @ target) if is_wide else inverse @ (basis.T @ target)
    return solution
