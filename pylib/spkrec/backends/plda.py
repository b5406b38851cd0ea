"""Probabilistic LDA: a vector is its speaker's point, drawn from N(μ, B), plus noise from N(0, W)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from spkrec.backends.labelled import LabelledEmbeddings, prior_weight
from spkrec.errors import require
from spkrec.numerics.arrays import Array
from spkrec.numerics.linalg import descending_eigen, diagonalise_together


@dataclass(frozen=True)
class Plda:
    """In the coordinates u = (x − mean)·projection, W is I and B is diag(between)."""

    mean: Array
    projection: Array
    between: Array

    def __post_init__(self) -> None:
        sizes_agree = self.projection.shape == (*self.mean.shape, *self.between.shape)
        require(sizes_agree and self.projection.ndim == 2, "a PLDA model's parts differ in size")
        require((self.between >= 0).all(), "a PLDA model has a negative variance")

    @classmethod
    def from_covariances(cls, mean: Array, between: Array, within: Array) -> "Plda":
        variances, projection = diagonalise_together(between, within)
        return cls(mean, projection, variances)

    def covariances(self) -> tuple[Array, Array]:
        """B and W."""
        back = np.linalg.inv(self.projection)
        return (back.T * self.between) @ back, back.T @ back

    def widened(self, extra: Array, smoothing: float) -> "Plda":
        """With `extra` added to W, and then `smoothing` times W's mean variance in every direction.

        Training speakers who were each recorded once hide how much a voice changes between recordings.
        """
        between, within = self.covariances()
        within += extra
        within += smoothing * np.trace(within) / len(within) * np.eye(len(within))
        return Plda.from_covariances(self.mean, between, within)

    def enroll(self, speakers: LabelledEmbeddings) -> Array:
        """Coefficients of [u, u², 1] in log N(u; m, v) − log N(u; 0, 1 + ψ), exact for n utterances.

        With their mean ū: m = nψ/(nψ + 1)·ū and v = 1 + ψ/(nψ + 1).
        """
        counts = speakers.counts[:, None]
        uncertainty = self.between / (counts * self.between + 1)
        centre = counts * uncertainty * ((speakers.means - self.mean) @ self.projection)
        same, different = 1 + uncertainty, 1 + self.between
        constant = 0.5 * (np.log(different / same) - centre**2 / same).sum(axis=1)
        return np.column_stack([centre / same, 0.5 / different - 0.5 / same, constant])

    def embed_tests(self, vectors: Array) -> Array:
        projected = (vectors - self.mean) @ self.projection
        return np.column_stack([projected, projected**2, np.ones(len(vectors))])

    def log_likelihood(self, data: LabelledEmbeddings) -> float:
        """Per vector, with each speaker's point integrated out."""
        counts, total = data.counts[:, None], len(data.labels)
        means = (data.means - self.mean) @ self.projection
        spread = counts * self.between + 1
        misfit = (counts * means**2 / spread + np.log(spread)).sum()
        misfit += np.sum(self.projection * (data.within_scatter @ self.projection))
        volume = np.linalg.slogdet(self.projection)[1] - 0.5 * len(self.mean) * np.log(2 * np.pi)
        return float(volume - 0.5 * misfit / total)

    def sample(self, counts: Array, random: "np.random.Generator") -> LabelledEmbeddings:
        labels = np.repeat(np.arange(len(counts)), counts)
        points = random.normal(0, np.sqrt(self.between), (len(counts), len(self.between)))
        vectors = random.normal(points[labels]) @ np.linalg.inv(self.projection) + self.mean
        return LabelledEmbeddings.from_names(vectors, [f"{label:09}" for label in labels])


def _noise_estimator(data: LabelledEmbeddings) -> Callable[[Array], Array]:
    """W from the expected scatter of the speakers' means about their points, under `prior_weight`'s prior."""
    size = data.vectors.shape[1]
    weight = prior_weight(data.degrees_within, size)
    prior = weight * np.trace(data.within_covariance()) / size * np.eye(size)
    return lambda scatter: (data.within_scatter + scatter + prior) / (len(data.labels) + weight)


def two_covariance_em(data: LabelledEmbeddings) -> Iterator[Plda]:
    """Successive models with a full B. Each E-step is diagonal in the coordinates of the model before."""
    counts, noise = data.counts[:, None], _noise_estimator(data)
    mean = data.means.mean(axis=0)
    offsets = data.means - mean
    model = Plda.from_covariances(mean, offsets.T @ offsets / len(offsets), data.within_covariance())
    while True:
        yield model
        means, back = offsets @ model.projection, np.linalg.inv(model.projection)
        uncertainty = model.between / (counts * model.between + 1)
        points = counts * uncertainty * means
        between = (points.T @ points + np.diag(uncertainty.sum(axis=0))) / len(points)
        misses = means - points
        scatter = (counts * misses).T @ misses + np.diag((counts * uncertainty).sum(axis=0))
        model = Plda.from_covariances(mean, back.T @ between @ back, noise(back.T @ scatter @ back))


def simplified_em(data: LabelledEmbeddings, rank: int) -> Iterator[Plda]:
    """Successive models with B = VVᵀ for a V of at most `rank` columns, with minimum-divergence steps."""
    counts, noise = data.counts[:, None], _noise_estimator(data)
    model = next(two_covariance_em(data))
    rank = min(rank, len(data.speakers) - 1, len(model.mean))
    offsets = data.means - model.mean
    within = data.within_covariance()
    loadings = (np.linalg.inv(model.projection).T * np.sqrt(model.between))[:, :rank]
    while True:
        yield Plda.from_covariances(model.mean, loadings @ loadings.T, within)
        weighted = np.linalg.solve(within, loadings)
        gains, rotation = descending_eigen(loadings.T @ weighted)
        uncertainty = 1 / (1 + counts * gains.clip(0))
        factors = counts * uncertainty * (offsets @ weighted @ rotation)
        moments = (counts * factors).T @ factors + np.diag((counts * uncertainty).sum(axis=0))
        cross = (counts * offsets).T @ factors
        loadings = np.linalg.solve(moments, cross.T).T
        within = noise((counts * offsets).T @ offsets - loadings @ cross.T)
        spread = (factors.T @ factors + np.diag(uncertainty.sum(axis=0))) / len(factors)
        loadings = loadings @ np.linalg.cholesky(spread)
