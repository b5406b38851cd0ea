"""Least squares with columns of norm at most 1, by Newton's method on the Lagrange dual.

To minimise ‖Z − BS‖², let P = ZSᵀ and M = SSᵀ + diag λ, minimise tr(PM⁻¹Pᵀ) + Σλ over λ ≥ 0, and take
B = PM⁻¹. The gradient is 1 − ‖bⱼ‖² and the Hessian is 2(BᵀB)∘M⁻¹. Z is (p, r), S is (h, r) and B is (p, h).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spkrec.numerics.arrays import Array
from spkrec.numerics.ridge import gram_for_solving, inverse_factor

# SSᵀ may be singular. Holding λ above this share of its diagonal picks the shortest of the equal solutions.
_FLOOR = 1e-8
_MOST_STEPS = 60
_HALVINGS = 5
_CG_STEPS = 100
# From this tolerance up, well-conditioned systems are solved in single precision.
ROUGH_TOLERANCE = 1e-3


class Bounded(NamedTuple):
    basis: Array  # B
    multipliers: Array  # λ, from which a nearby problem can start


class _Point(NamedTuple):
    multipliers: Array
    dual: float  # up to a constant
    basis: Array
    inverse: Callable[[], Array]  # M⁻¹, which only a Newton step needs


def squared_norms(columns: Array) -> Array:
    norms: Array = np.einsum("ij,ij->j", columns, columns)
    return norms


def _single_gram(rows: Array) -> Array:
    """A Hessian only steers, so single precision does."""
    single = rows.astype(np.float32, copy=False)
    gram: Array = single.T @ single
    return gram


def _dual_over_columns(target: Array, codes: Array) -> Callable[[Array], _Point]:
    """For h ≤ r: factor M itself."""
    gram, cross = codes @ codes.T, target @ codes.T

    def at(multipliers: Array) -> _Point:
        factor = inverse_factor(gram, multipliers)
        half = cross @ factor.T
        dual = np.vdot(half, half) + multipliers.sum()
        return _Point(multipliers, dual, half @ factor, lambda: _single_gram(factor))

    return at


def _dual_over_samples(target: Array, codes: Array, tolerance: float) -> Callable[[Array], _Point]:
    """For h > r: with U = Λ^(−1/2)S, B = Z(I + UᵀU)⁻¹UᵀΛ^(−1/2), so only an (r, r) matrix is factored."""

    def at(multipliers: Array) -> _Point:
        scale = multipliers**-0.5
        gram, rows = gram_for_solving(codes.T * scale, 1.0, rough=tolerance >= ROUGH_TOLERANCE)
        scaled, scale = rows.T, scale.astype(gram.dtype)
        factor = inverse_factor(gram, 1.0)
        half = target.astype(gram.dtype, copy=False) @ factor.T

        def inverse() -> Array:
            explained = factor @ scaled.T
            matrix = _single_gram(explained * scale)
            np.negative(matrix, out=matrix)
            np.fill_diagonal(matrix, (1 - squared_norms(explained)) / multipliers)
            return matrix

        basis = half @ factor @ scaled.T
        basis *= scale
        return _Point(multipliers, multipliers.sum() - squared_norms(half).sum(dtype=float), basis, inverse)

    return at


def _conjugate_gradients(matrix: Array, right: Array, free: Array) -> Array:
    """Solve for the free unknowns, roughly, holding the others at zero."""
    weights = free / matrix.diagonal().astype(float).clip(1e-30)
    solution, residual = np.zeros(len(right)), right.copy()
    direction = weights * residual
    size = first = residual @ direction
    for _ in range(_CG_STEPS):
        image = matrix @ direction.astype(np.float32)
        if size <= 1e-8 * first or (curvature := direction @ image) <= 0:
            break
        solution += size / curvature * direction
        residual -= size / curvature * image
        before, size = size, residual @ (weights * residual)
        direction = weights * residual + size / before * direction
    return solution


def _binding(point: _Point, norms: Array, floor: float) -> Array:
    binding: Array = (point.multipliers > 2 * floor) | (norms > 1)
    return binding


def _is_solved(point: _Point, floor: float, tolerance: float) -> bool:
    norms = squared_norms(point.basis)
    return bool(np.abs(norms[_binding(point, norms, floor)] - 1).max(initial=0) <= tolerance)


def _improved(at: Callable[[Array], _Point], point: _Point, floor: float, tolerance: float) -> _Point:
    norms = squared_norms(point.basis).astype(float)
    multipliers, hessian = point.multipliers, point.inverse()
    hessian *= _single_gram(point.basis)
    # 1/‖bⱼ‖ is linear in λⱼ, so solving 1/‖bⱼ‖ = 1 takes fewer steps than solving ‖bⱼ‖² = 1.
    excess = norms * (np.sqrt(norms) - 1)
    released = (excess < 0) & ((multipliers - floor) * hessian.diagonal() + excess <= 0)
    step = np.where(released, floor - multipliers, 0)
    step += _conjugate_gradients(hessian, excess - hessian @ step.astype(np.float32), ~released)
    for halving in range(_HALVINGS):
        trial = at((multipliers + step / 2**halving).clip(floor))
        if trial.dual < point.dual or _is_solved(trial, floor, tolerance):
            return trial
    # This minimises a bound that touches the dual here, so it is slow but sure.
    return at((multipliers * np.sqrt(norms)).clip(floor))


def bounded_least_squares(target: Array, codes: Array, start: Array | None, tolerance: float) -> Bounded:
    """Stops when no squared norm is further than `tolerance` from where the optimum has it."""
    level = float(np.vdot(codes, codes)) / len(codes)
    floor = max(_FLOOR * level, 1e-20)
    is_wide = len(codes) > codes.shape[1]
    at = _dual_over_samples(target, codes, tolerance) if is_wide else _dual_over_columns(target, codes)
    point = at((np.full(len(codes), level) if start is None else start).clip(floor))
    for _ in range(_MOST_STEPS):
        if _is_solved(point, floor, tolerance):
            break
        point = _improved(at, point, floor, tolerance)
    basis = point.basis.astype(float)
    norms = squared_norms(basis)
    # Putting bound columns exactly on the sphere leaves an error of second order in the tolerance.
    on_sphere = _binding(point, norms, floor) & (norms >= 1 - tolerance)
    return Bounded(basis / np.sqrt(np.where(on_sphere, norms, 1)), point.multipliers)
