"""Alternating minimisation of LDRL's objective (Huang and others, 2021, eq. 4):

    ‖X − DY‖² + α‖Y − WA‖² + β‖H − CY‖², with no column of D, W or C longer than 1.

X (m, n) holds the vectors, H (s, n) their speakers, one-hot, and A (k, n) those speakers' lookup entries.
Y is (h, n), D is (m, h), W is (h, k) and C is (s, h). An ablation holds W or C at zero, by leaving A or H
with no rows.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.transforms import unit_length
from spkrec.numerics.arrays import Array
from spkrec.numerics.bounded import ROUGH_TOLERANCE, bounded_least_squares
from spkrec.numerics.linalg import descending_eigen
from spkrec.numerics.ridge import ridge_solution

# On squared column norms. What it leaves in the objective is of the order of its square.
NORM_TOLERANCE = 1e-3


class Problem(NamedTuple):
    vectors: Array  # X
    entries: Array  # A
    labels: Array  # H
    alpha: float
    beta: float

    def stacked(self, over_vectors: Array, over_labels: Array) -> Array:
        """The first and third terms as one: ‖[X; √β·H] − [D; √β·C]Y‖²."""
        return np.vstack([over_vectors, self.beta**0.5 * over_labels])


class Maps(NamedTuple):
    dictionary: Array  # D
    relevance: Array  # W
    classifier: Array  # C


def compressed(data: LabelledEmbeddings, table: Array, alpha: float, beta: float) -> Problem:
    """The same problem with m + s columns in place of n. `table` is (s, k), and β = 0 leaves out H.

    Every Y is linear in [X; H], so only that matrix's Gram matrix matters. A root of the scatter within
    speakers, beside each speaker's mean weighted by the root of its count, has the same one.
    """
    values, directions = descending_eigen(data.within_scatter)
    roots, size, speakers = np.sqrt(data.counts), len(values), len(data.speakers)
    vectors = np.hstack([directions * np.sqrt(values.clip(0)), data.means.T * roots])
    entries = np.hstack([np.zeros((table.shape[1], size)), table.T * roots])
    labels = np.eye(speakers if beta else 0, size + speakers, size)
    labels[:, size:] *= roots
    return Problem(vectors, entries, labels, alpha, beta)


def starting_maps(problem: Problem, latent_size: int, seed: int, *, from_data: bool) -> Maps:
    """Unit columns, either random or from the data's singular vectors.

    With W = 0 and only a bound on the sum of squared norms, the optimum has [D; √β·C] near UΣ^½, where
    UΣVᵀ = [X; √β·H]. A random rotation spreads that evenly over the h columns.
    """
    random, size = np.random.default_rng(seed), len(problem.vectors)
    if from_data:
        data = problem.stacked(problem.vectors, problem.labels)
        values, directions = descending_eigen(data @ data.T)
        rank = min(latent_size, len(values))
        rotation, _ = np.linalg.qr(random.normal(size=(latent_size, rank)))
        both = (directions[:, :rank] * values[:rank].clip(0) ** 0.25) @ rotation.T
    else:
        both = random.normal(size=(size + len(problem.labels), latent_size))
    dictionary, classifier = (unit_length(part.T).T for part in np.split(both, [size]))
    return Maps(dictionary, np.zeros((latent_size, len(problem.entries))), classifier)


def _best_latent(problem: Problem, maps: Maps, tolerance: float) -> Array:
    """Eq. 7, as a ridge regression of Y − WA."""
    both = problem.stacked(maps.dictionary, maps.classifier)
    residual = problem.stacked(problem.vectors, problem.labels)
    residual -= both @ maps.relevance @ problem.entries
    latent = ridge_solution(both, residual, problem.alpha, rough=tolerance >= ROUGH_TOLERANCE)
    latent += maps.relevance @ problem.entries
    return latent


def _misfit(target: Array, basis: Array, codes: Array) -> float:
    residual = basis @ codes
    residual -= target
    return float(np.vdot(residual, residual))


def alternate(
    problem: Problem, maps: Maps, tolerance: float = NORM_TOLERANCE
) -> Iterator[tuple[Maps, float]]:
    """Update Y, then D, W and C (eqs. 7 to 10), for ever. Gives each round's maps and objective."""
    multipliers: list[Array | None] = [None] * len(maps)
    while True:
        latent = _best_latent(problem, maps, tolerance)
        terms = [
            (1.0, problem.vectors, latent),
            (problem.alpha, latent, problem.entries),
            (problem.beta, problem.labels, latent),
        ]
        bases, objective = list(maps), 0.0
        for index, (weight, target, codes) in enumerate(terms):
            if bases[index].size:
                bases[index], multipliers[index] = bounded_least_squares(
                    target, codes, multipliers[index], tolerance
                )
            objective += weight * _misfit(target, bases[index], codes)
        maps = Maps(*bases)
        yield maps, objective
