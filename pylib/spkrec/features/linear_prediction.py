"""Linear prediction, for many frames at once. Frames run along the last axis, so a step is one sweep."""

import numpy as np

from spkrec.arrays import Array

# A frame that is predicted perfectly, such as a pure tone's, keeps this share of its error at each order.
_LEAST_SHRINKAGE = 1e-5


def durbin(autocorrelations: Array) -> tuple[Array, Array]:
    """From lags 0 to p (p + 1, frames): the inverse filters 1, a₁ … a_p, and the prediction errors."""
    filters = np.zeros_like(autocorrelations)
    filters[0] = 1
    error = autocorrelations[0].copy()
    for order in range(1, len(filters)):
        reflection = np.einsum("kt,kt->t", filters[:order], autocorrelations[order:0:-1]) / error
        filters[1 : order + 1] -= reflection * filters[order - 1 :: -1]
        error *= np.maximum(1 - reflection * reflection, _LEAST_SHRINKAGE)
    return filters, error


def cepstra(filters: Array, error: Array, highest: int) -> Array:
    """The log error, then c₁ … c_highest of 1/A(z), from n·c_n = −n·a_n − Σ k·c_k·a_(n−k)."""
    orders = np.arange(highest + 1.0)[:, None]
    scaled: Array = -orders * filters[: highest + 1]
    for order in range(2, highest + 1):
        scaled[order] -= np.einsum("kt,kt->t", scaled[1:order], filters[order - 1 : 0 : -1])
    scaled[1:] /= orders[1:]
    scaled[0] = np.log(error)
    return scaled
