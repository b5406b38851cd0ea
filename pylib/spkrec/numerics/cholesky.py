"""Cholesky factors, solves and inverses of batches of matrices, at the speed of matrix products."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from spkrec.errors import SpkrecError
from spkrec.numerics.arrays import Array, spans
from spkrec.numerics.devices import CPU, Device, device_of

_DIRECT_SIZE = 13
_LEAST_BAND = 25
_BANDS = 8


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
    speed of matrix products. This is the i-vectors' innermost loop: SciPy's LAPACK, a matrix at a time, takes
    1.4 times as long at rank 100.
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
