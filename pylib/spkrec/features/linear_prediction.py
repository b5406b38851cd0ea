"""Linear prediction, for many frames at once. Frames run along the last axis, so a step is one sweep."""

import numpy as np

from spkrec.numerics.arrays import Array, short_rows


@short_rows()
def durbin(autocorrelations: Array) -> tuple[Array, Array]:
    """From lags 0 to p (p + 1, frames): the inverse filters 1, a₁ … a_p, and the prediction errors.

    Each frame's spectrum needs a floor that is well above the rounding of its peak.
    """
    backwards, filters = autocorrelations[::-1].copy(), np.zeros_like(autocorrelations)
    filters[0] = 1
    error = autocorrelations[0].copy()
    for order in range(1, len(filters)):
        mismatch = np.einsum("kt,kt->t", filters[:order], backwards[-1 - order : -1])
        reflection, updated = mismatch / error, filters[1 : order + 1]
        updated -= reflection * filters[order - 1 :: -1]
        error -= reflection * mismatch
    return filters, error


@short_rows()
def cepstra(filters: Array, error: Array, highest: int) -> Array:
    """The log error, then c₁ … c_highest of 1/A(z), from n·c_n = −n·a_n − Σ k·c_k·a_(n−k)."""
    orders = np.arange(highest + 1, dtype=filters.dtype)[:, None]
    scaled: Array = -orders * filters[: highest + 1]
    for order in range(1, highest):
        later = scaled[order + 1 :]
        later -= scaled[order] * filters[1 : highest + 1 - order]
    scaled[1:] /= orders[1:]
    scaled[0] = np.log(error)
    return scaled
