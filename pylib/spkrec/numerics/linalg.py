"""Symmetric matrices: packed triangles, eigenvectors and whitening."""

from functools import cache

import numpy as np

from spkrec.numerics.arrays import Array
from spkrec.numerics.devices import CPU, Device, device_of

# Eigenvalues are kept above this share of the largest, so that rank-deficient data stays finite.
_EIGENVALUE_FLOOR = 1e-10


@cache
def _packing(size: int, device: Device) -> tuple[Array, Array]:
    rows, columns = np.tril_indices(size)
    position = np.empty((size, size), np.intp)
    position[rows, columns] = position[columns, rows] = np.arange(len(rows))
    return device.put(rows * size + columns), device.put(position.ravel())


def _columns(rows: Array, chosen: Array) -> Array:
    """NumPy gathers nearly twice as fast when it may wrap indices, rather than check them."""
    return rows.take(chosen, axis=1, mode="wrap") if device_of(rows) is CPU else rows[:, chosen]


def pack(matrices: Array) -> Array:
    """Symmetric matrices (n, R, R) to their lower triangles (n, R(R+1)/2)."""
    return _columns(matrices.reshape(len(matrices), -1), _packing(matrices.shape[-1], device_of(matrices))[0])


def unpack(triangles: Array, size: int) -> Array:
    return _columns(triangles, _packing(size, device_of(triangles))[1]).reshape(-1, size, size)


def add_to_diagonals(matrices: Array, value: float) -> Array:
    """In place, for a contiguous batch (n, R, R). Returns the diagonals."""
    diagonals = matrices.reshape(len(matrices), -1)[:, :: matrices.shape[-1] + 1]
    diagonals += value
    return diagonals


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
