"""Standardisation and PCA of supervectors, by randomised subspace iteration over a stream of statistics.

The first pass finds each dimension's mean and deviation. Each later one multiplies the directions so far by
the covariance, a block of supervectors at a time, so memory follows the model's size and not the corpus's.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from spkrec.arrays import Array, spans
from spkrec.errors import require
from spkrec.models.gmm import Gmm
from spkrec.models.linalg import descending_eigen
from spkrec.models.supervector import SupervectorMaker, SupervectorSettings
from spkrec.models.trainer import Entry
from spkrec.parallel import for_each, ordered_map
from spkrec.settings import setting

MAX_MODEL_BYTES = 32 << 30
_TASK_CELLS = 1 << 20
# Deviations and variances below these shares are float32's rounding, not the data's.
_LEAST_DEVIATION = 1e-6
_LEAST_VARIANCE = 1e-6


@dataclass(frozen=True)
class PcaSettings(SupervectorSettings):
    standardise: bool = setting(True, "give each dimension unit variance before the PCA")
    rank: int = setting(400, "dimensions to keep, if the data has that many", low=1, high=4096)
    oversampling: int = setting(50, "spare directions that speed up convergence", low=0, high=4096)
    seed: int = setting(0, "for the directions that the iteration starts from", low=0)


@dataclass(frozen=True)
class SupervectorPca:
    maker: SupervectorMaker
    mean: Array
    scale: Array  # 0 for a dimension that was constant in training
    directions: Array  # (dimension, rank), orthonormal, largest variance first

    def standardise(self, vectors: Array) -> Array:
        """In place."""
        vectors -= self.mean
        vectors *= self.scale
        return vectors

    def extract(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        return self.maker.extract(entries, lambda vectors: self.standardise(vectors) @ self.directions)


@dataclass(frozen=True)
class PcaTraining:
    pca: SupervectorPca  # without directions before the first pass, and with the spare ones after it
    settings: PcaSettings

    def result(self) -> SupervectorPca:
        return replace(self.pca, directions=self.pca.directions[:, : self.settings.rank].copy())


@dataclass(frozen=True)
class PcaSums:
    products: Array  # Σ [x, x²] in the first pass, then Σ x·(xᵀQ) for directions Q
    captured: float  # Σ |xᵀQ|² over the directions that will be kept
    total: float  # Σ |x|²
    utterances: int


def _moments(pca: SupervectorPca, statistics: Array) -> tuple[Array, int]:
    vectors = pca.standardise(pca.maker.make(statistics))
    sums = [vectors.sum(axis=0, dtype=float), np.square(vectors, out=vectors).sum(axis=0, dtype=float)]
    return np.column_stack(sums), len(vectors)


def _nystrom_directions(directions: Array, products: Array) -> Array:
    """The eigenvectors of Y(QᵀY)⁻¹Yᵀ, which is the best guess at the covariance C given Y = CQ."""
    blocks = list(spans(len(products), max(1, _TASK_CELLS // products.shape[1])))
    core = sum(ordered_map(lambda rows: directions[rows].T @ products[rows], blocks), np.zeros(1))
    gram = sum(ordered_map(lambda rows: products[rows].T @ products[rows], blocks), np.zeros(1))
    values, vectors = descending_eigen((core + core.T) / 2)
    kept = values > values[0] * _LEAST_VARIANCE
    root = vectors[:, kept] / np.sqrt(values[kept])
    variances, rotation = descending_eigen(root.T @ gram @ root)
    mixing = root @ rotation / np.sqrt(variances)
    improved = np.empty((len(products), len(variances)), np.float32)
    for_each(lambda rows: np.copyto(improved[rows], products[rows] @ mixing), blocks)
    return improved


class PcaTrainer:
    def start(self, entries: Iterable[Entry], ubm: Gmm, settings: PcaSettings) -> PcaTraining:
        """Moments are summed about one utterance's supervector, so that a constant dimension sums to 0."""
        maker = settings.maker(ubm)
        needed = 20 * maker.dimension * min(maker.dimension, settings.rank + settings.oversampling)
        require(needed <= MAX_MODEL_BYTES, f"these sizes need {needed >> 30} GiB, and the limit is 32 GiB")
        origins = [vector for _, vector in maker.extract(entries)]
        require(origins, "there are no statistics to train on")
        scale, directions = np.ones_like(origins[0]), np.empty((maker.dimension, 0), np.float32)
        return PcaTraining(SupervectorPca(maker, origins[0], scale, directions), settings)

    def blocks(self, state: PcaTraining, entries: Iterable[Entry]) -> Iterator[Array]:
        return (statistics for _, statistics in state.pca.maker.batches(entries))

    def accumulate(self, state: PcaTraining, blocks: Iterable[Array]) -> PcaSums:
        pca, captured, total, utterances = state.pca, 0.0, 0.0, 0
        products = np.zeros((len(pca.mean), pca.directions.shape[1] or 2))
        if not pca.directions.size:
            for moments, count in ordered_map(partial(_moments, pca), blocks):
                products, utterances = products + moments, utterances + count
            return PcaSums(products, 0.0, 0.0, utterances)

        def project(statistics: Array) -> tuple[Array, Array]:
            vectors = pca.standardise(pca.maker.make(statistics))
            return vectors, vectors @ pca.directions

        def add_product(vectors: Array, projected: Array, rows: slice) -> None:
            products[rows] += vectors[:, rows].T @ projected

        for statistics in blocks:
            halves = np.array_split(statistics, min(2, len(statistics)))
            vectors, projected = map(np.concatenate, zip(*ordered_map(project, halves), strict=True))
            tasks = spans(len(products), max(1, _TASK_CELLS // 4 // products.shape[1]))
            for_each(partial(add_product, vectors, projected), tasks)
            captured += float(np.square(projected[:, : state.settings.rank]).sum(dtype=float))
            total += float(np.vecdot(vectors, vectors).sum(dtype=float))
            utterances += len(vectors)
        return PcaSums(products, captured, total, utterances)

    def update(self, state: PcaTraining, sums: PcaSums) -> PcaTraining:
        pca, settings = state.pca, state.settings
        if pca.directions.size:
            return replace(
                state, pca=replace(pca, directions=_nystrom_directions(pca.directions, sums.products))
            )
        shift, square = sums.products.T / sums.utterances
        mean, deviation = pca.mean + shift, np.sqrt((square - shift**2).clip(0))
        varies = deviation > _LEAST_DEVIATION * (1 + np.abs(mean))
        require(varies.any(), "PCA needs two different utterances")
        scale = varies / np.where(varies & settings.standardise, deviation, 1)
        shape = (len(mean), settings.rank + settings.oversampling)
        if shape[1] >= len(mean):
            directions = np.eye(len(mean), dtype=np.float32)
        else:
            directions = np.random.default_rng(settings.seed).standard_normal(shape, np.float32)
            directions /= len(mean) ** 0.5
        started = SupervectorPca(pca.maker, mean.astype(np.float32), scale.astype(np.float32), directions)
        return replace(state, pca=started)

    def objective(self, sums: PcaSums) -> float:
        """The share of the variance that the kept directions explain."""
        return sums.captured / sums.total if sums.total else 0.0
