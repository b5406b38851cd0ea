"""Dense linear algebra that NumPy does not offer, or not fast enough."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np

from spkrec.arrays import Array, spans
from spkrec.devices import CPU, Device, device_of
from spkrec.errors import SpkrecError

_DIRECT_SIZE = 13
_LEAST_BAND = 25
_BANDS = 8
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


def _small_inverse_factor(matrices: Array) -> Array:
    """NumPy has no triangular solver, but for a large c the factor of [[A, I], [I, cI]] has L⁻ᵀ below L."""
    size = matrices.shape[-1]
    bordered = np.tile(np.eye(2 * size, k=-size) + 1e200 * np.eye(2 * size), (len(matrices), 1, 1))
    bordered[:, :size, :size] = matrices
    return np.linalg.cholesky(bordered)[:, size:, :size].mT


def _invert_factor(matrices: Array, inverse: Array) -> None:
    half = matrices.shape[-1] // 2
    if matrices.shape[-1] <= _DIRECT_SIZE:
        inverse[...] = _small_inverse_factor(matrices)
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


class BandedCholesky:
    """A = UᵀU for a batch (n, R, R), which it overwrites, a band of rows at a time.

    No product touches a triangle of zeros, so factoring and inverting take LAPACK's R³ operations, but at the
    speed of matrix products.
    """

    def __init__(self, matrices: Array) -> None:
        self._upper = matrices
        self._bands: list[tuple[slice, Array]] = []  # with the inverse of Uᵀ's block on the diagonal
        self.log_determinant = 0.0  # summed over the batch
        for band in spans(matrices.shape[-1], max(_LEAST_BAND, matrices.shape[-1] // _BANDS)):
            width, above = band.stop - band.start, matrices[:, : band.start, band.start :]
            panel = matrices[:, band, band.start :]
            if band.start:
                panel = panel - above[:, :, :width].copy().mT @ above
            root = inverse_cholesky(panel[:, :, :width])
            matrices[:, band, band.stop :] = root @ panel[:, :, width:]
            self._bands.append((band, root))
            self.log_determinant -= 2 * float(np.log(np.einsum("nii->ni", root)).sum(dtype=np.float64))

    def solve(self, right: Array) -> Array:
        """A⁻¹·right, for (n, R, k)."""
        upper, solution = self._upper, right.astype(self._upper.dtype, order="C")
        for band, root in self._bands:
            solution[:, band] = root @ solution[:, band]
            solution[:, band.stop :] -= upper[:, band, band.stop :].mT @ solution[:, band]
        for band, root in reversed(self._bands):
            known = upper[:, band, band.stop :] @ solution[:, band.stop :]
            solution[:, band] = root.mT @ (solution[:, band] - known)
        return solution

    def invert(self) -> Array:
        """A⁻¹, from the last band up, by Takahashi's recurrence. It takes the place of the factor."""
        inverse = self._upper
        for band, root in reversed(self._bands):
            rest, transposed = slice(band.stop, None), root.mT.copy()
            gains = -transposed @ inverse[:, band, rest]
            column = inverse[:, rest, rest] @ gains.mT
            inverse[:, rest, band], inverse[:, band, rest] = column, column.mT
            inverse[:, band, band] = transposed @ root + gains @ column
        return inverse


class _TorchCholesky:
    """`BandedCholesky` by PyTorch's batched calls, since on a GPU each small product would cost a launch."""

    def __init__(self, matrices: Array) -> None:
        self._xp = xp = device_of(matrices).xp
        self._lower = xp.linalg.cholesky(matrices)
        self.log_determinant = 2 * float(xp.sum(xp.log(xp.linalg.diagonal(self._lower)), dtype=xp.float64))

    def solve(self, right: Array) -> Array:
        solve, lower = self._xp.linalg.solve_triangular, self._lower
        half = solve(lower, self._xp.astype(right, lower.dtype), upper=False)
        solution: Array = solve(lower.mT, half, upper=True)
        return solution

    def invert(self) -> Array:
        xp, lower = self._xp, self._lower
        identity = xp.eye(lower.shape[-1], dtype=lower.dtype, device=lower.device)
        root: Array = xp.linalg.solve_triangular(lower, identity, upper=False)
        return root.mT @ root


def cholesky(matrices: Array) -> BandedCholesky | _TorchCholesky:
    """The one step of the kernels that each library does its own way. It may overwrite the matrices."""
    return BandedCholesky(matrices) if device_of(matrices) is CPU else _TorchCholesky(matrices)


@contextmanager
def refusing_indefinite(device: Device, message: str) -> Iterator[None]:
    """For factoring matrices that are positive definite unless absurd data has drowned them in rounding."""
    try:
        yield
    except device.xp.linalg.LinAlgError:
        raise SpkrecError(message) from None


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
