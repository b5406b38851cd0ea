"""Dense linear algebra that NumPy does not offer, or not fast enough."""

from functools import cache

import numpy as np

from spkrec.arrays import Array, spans

_DIRECT_SIZE = 13
_BAND = 64
# Eigenvalues are kept above this share of the largest, so that rank-deficient data stays finite.
_EIGENVALUE_FLOOR = 1e-10


@cache
def _packing(size: int) -> tuple[Array, Array]:
    rows, columns = np.tril_indices(size)
    position = np.empty((size, size), np.intp)
    position[rows, columns] = position[columns, rows] = np.arange(len(rows))
    return rows * size + columns, position


def pack(matrices: Array) -> Array:
    """Symmetric matrices (n, R, R) to their lower triangles (n, R(R+1)/2)."""
    return matrices.reshape(len(matrices), -1).take(_packing(matrices.shape[-1])[0], axis=1, mode="clip")


def unpack(triangles: Array, size: int) -> Array:
    return triangles.take(_packing(size)[1], axis=1, mode="clip")


def _invert_factor(matrices: Array, inverse: Array) -> None:
    half = matrices.shape[-1] // 2
    if matrices.shape[-1] <= _DIRECT_SIZE:
        inverse[...] = np.linalg.inv(np.linalg.cholesky(matrices))
        return
    top, bottom = inverse[:, :half, :half], inverse[:, half:, half:]
    _invert_factor(matrices[:, :half, :half], top)
    upper = top @ matrices[:, :half, half:]
    lower = upper.mT.copy()
    _invert_factor(matrices[:, half:, half:] - lower @ upper, bottom)
    np.matmul(bottom, -lower @ top, out=inverse[:, half:, :half])


def inverse_cholesky(matrices: Array) -> Array:
    """K = L⁻¹ for each LLᵀ in a batch (n, R, R), so that its inverse is KᵀK.

    Halving the matrices recursively turns nearly all the work into matrix products, in their own precision.
    """
    inverse = np.zeros_like(matrices)
    _invert_factor(matrices, inverse)
    return inverse


def packed_gram(factors: Array) -> Array:
    """The packed KᵀK for a batch (n, rows, R) that is zero above the diagonal.

    Working in bands skips those zeros and the upper triangle, which are two thirds of the work.
    """
    size = factors.shape[2]
    gram = np.empty((len(factors), size, size), factors.dtype)
    for band in spans(size, _BAND):
        below = factors[:, band.start :]
        # The copy makes this a general product, which NumPy runs faster than its symmetric one.
        np.matmul(below[:, :, band].copy().mT, below[:, :, : band.stop], out=gram[:, band, : band.stop])
    return pack(gram)


def descending_eigen(symmetric: Array) -> tuple[Array, Array]:
    """Eigenvalues, largest first, and eigenvectors as columns, each with its largest entry positive."""
    values, vectors = np.linalg.eigh(symmetric)
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
    return values[::-1], np.ascontiguousarray(vectors[:, ::-1])


def whitener(covariance: Array) -> Array:
    """W with WᵀCW = I."""
    values, vectors = descending_eigen(covariance)
    scaled: Array = vectors / np.sqrt(values.clip(max(values[0] * _EIGENVALUE_FLOOR, 1e-300)))
    return scaled


def diagonalise_together(between: Array, within: Array) -> tuple[Array, Array]:
    """ψ, largest first, and W with WᵀΣ_within W = I and WᵀΣ_between W = diag ψ."""
    white = whitener(within)
    values, vectors = descending_eigen(white.T @ between @ white)
    return values.clip(0), white @ vectors


def orthonormal_basis(columns: Array) -> Array:
    """A basis of a tall matrix's columns, without the directions that rounding alone fills."""
    values, vectors = descending_eigen((columns.T @ columns).astype(np.float64))
    kept = values > values[0] * 1e-6
    basis: Array = columns @ (vectors[:, kept] / np.sqrt(values[kept])).astype(columns.dtype)
    return basis
