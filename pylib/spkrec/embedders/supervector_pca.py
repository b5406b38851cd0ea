"""Standardisation and PCA of supervectors, by randomised subspace iteration over a stream of statistics.

The first pass finds each dimension's mean and deviation. Each later one multiplies the directions so far by
the covariance, a block of supervectors at a time, so memory follows the model's size and not the corpus's.

Factor analysis gives each dimension a noise variance ψ of its own. With every dimension scaled by ψ^−½, the
likeliest loadings lie along the principal directions, so each of its passes also rescales.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from spkrec.embedders.supervector import SupervectorMaker, SupervectorSettings
from spkrec.errors import require
from spkrec.gmm.mixture import Gmm
from spkrec.limits import Limits, named
from spkrec.numerics.arrays import Array, Entry, spans
from spkrec.numerics.devices import BlockSize, device_of, to_host
from spkrec.numerics.em import EmSettings
from spkrec.numerics.linalg import descending_eigen
from spkrec.numerics.trainer import OnDevice
from spkrec.settings import setting

MAX_MODEL_BYTES = 32 << 30
_TASK_CELLS = BlockSize(cpu=1 << 20, gpu=1 << 27)
# Deviations and variances below these shares are float32's rounding, not the data's.
_LEAST_DEVIATION = 1e-6
_LEAST_VARIANCE = 1e-6
# Of a dimension's variance. Blocks repeat each other, and a dimension without noise would rule the factors.
_LEAST_NOISE = 0.05

Passes = TypeVar("Passes", bound=EmSettings)


@dataclass(frozen=True)
class PcaSettings(SupervectorSettings):
    standardise: bool = setting(True, "give each dimension unit variance before the PCA")
    rank: int = setting(400, "dimensions to keep, if the data has that many", low=1, high=4096)
    oversampling: int = setting(50, "spare directions that speed up convergence", low=0, high=4096)
    seed: int = setting(0, "for the directions that the iteration starts from", low=0)
    method: str = setting(
        "pca",
        "factor-analysis also learns each dimension's noise, and trusts the noisy ones less",
        choices=("pca", "factor-analysis"),
    )


@dataclass(frozen=True)
class SupervectorPca:
    maker: SupervectorMaker
    mean: Array
    scale: Array  # 0 for a dimension that was constant in training
    directions: Array  # (dimension, rank), orthonormal, largest variance first

    @property
    def ubm_fingerprint(self) -> int:
        return self.maker.ubm.fingerprint

    def standardise(self, vectors: Array) -> Array:
        """In place."""
        vectors -= self.mean
        vectors *= self.scale
        return vectors

    def extract(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        return self.maker.extract(
            entries, lambda vectors: self.standardise(vectors) @ self.directions, device_of(self.directions)
        )


@dataclass(frozen=True)
class PcaTraining:
    pca: SupervectorPca  # without directions before the first pass, and with the spare ones after it
    settings: PcaSettings
    variances: Array | None = None  # of each dimension before scaling; only factor analysis keeps them

    def result(self) -> SupervectorPca:
        return replace(self.pca, directions=self.pca.directions[:, : self.settings.rank].copy())


@dataclass(frozen=True)
class PcaSums:
    products: Array  # Σ [x, x²] in the first pass, then Σ x·(xᵀQ) for directions Q
    captured: float  # Σ |xᵀQ|² over the directions that will be kept
    total: float  # Σ |x|²
    utterances: int


def _moments(pca: SupervectorPca, statistics: Array) -> tuple[Array, int]:
    xp, vectors = device_of(statistics).xp, pca.standardise(pca.maker.make(statistics))
    first = xp.sum(vectors, axis=0, dtype=xp.float64)
    vectors *= vectors
    return xp.stack([first, xp.sum(vectors, axis=0, dtype=xp.float64)], axis=1), len(vectors)


def _nystrom_eigen(directions: Array, products: Array) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors of Y(QᵀY)⁻¹Yᵀ, the best guess at the covariance C given Y = CQ."""
    device = device_of(products)
    blocks = list(spans(len(products), max(1, device.block(_TASK_CELLS) // products.shape[1])))

    def inner(left: Array) -> Array:
        return to_host(sum(device.map(lambda rows: device.xp.matmul(left[rows].T, products[rows]), blocks)))

    core, gram = inner(directions), inner(products)
    values, vectors = descending_eigen((core + core.T) / 2)
    kept = values > values[0] * _LEAST_VARIANCE
    root = vectors[:, kept] / np.sqrt(values[kept])
    variances, rotation = descending_eigen(root.T @ gram @ root)
    mixing = device.put(root @ rotation / np.sqrt(variances))
    improved = device.empty(len(products), len(variances))

    def mix(rows: slice) -> None:
        improved[rows] = products[rows] @ mixing

    device.for_each(mix, blocks)
    return variances, to_host(improved)


def _rescaled_by_noise(pca: SupervectorPca, eigenvalues: Array, variances: Array) -> SupervectorPca:
    """The loadings are U(Θ − I)^½ for the leading eigenvalues Θ. What they leave of a variance is noise."""
    scaled = variances * np.square(pca.scale, dtype=np.float64)
    shared = np.square(pca.directions[:, : len(eigenvalues)]) @ (eigenvalues - 1).clip(0)
    noise = np.maximum(scaled - shared, _LEAST_NOISE * scaled)
    factors = (np.where(noise > 0, noise, 1) ** -0.5).astype(np.float32)
    directions, _ = np.linalg.qr(pca.directions * factors[:, None])
    return replace(pca, scale=pca.scale * factors, directions=directions)


def with_first_pass(settings: Passes) -> Passes:
    """The pass for the means and deviations comes on top of the iterations that a user asks for."""
    Limits(low=1).check("iterations", settings.iterations)
    return replace(settings, iterations=settings.iterations + 1)


class PcaTrainer(OnDevice):
    def start(self, entries: Iterable[Entry], ubm: Gmm, settings: PcaSettings) -> PcaTraining:
        """Moments are summed about one utterance's supervector, so that a constant dimension sums to 0."""
        maker = settings.maker(ubm)
        require(
            settings.standardise or settings.method == "pca",
            f"factor analysis scales every dimension, so it cannot have {named('standardise', False)}",
        )
        needed = 20 * maker.dimension * min(maker.dimension, settings.rank + settings.oversampling)
        require(needed <= MAX_MODEL_BYTES, f"these sizes need {needed >> 30} GiB, and the limit is 32 GiB")
        origins = [vector for _, vector in maker.extract(entries, device=self.device)]
        require(origins, "there are no statistics to train on")
        scale, directions = np.ones_like(origins[0]), np.empty((maker.dimension, 0), np.float32)
        return PcaTraining(SupervectorPca(maker, origins[0], scale, directions), settings)

    def blocks(self, state: PcaTraining, entries: Iterable[Entry]) -> Iterator[Array]:
        return (statistics for _, statistics in state.pca.maker.batches(entries, self.device))

    def accumulate(self, state: PcaTraining, blocks: Iterable[Array]) -> PcaSums:
        device, xp = self.device, self.device.xp
        pca, captured, total, utterances = device.holding(state.pca), 0.0, 0.0, 0
        products = device.zeros(len(pca.mean), pca.directions.shape[1] or 2)
        if not state.pca.directions.size:
            for moments, count in device.map(partial(_moments, pca), map(device.put, blocks)):
                products, utterances = products + moments, utterances + count
            return PcaSums(products, 0.0, 0.0, utterances)

        def project(statistics: Array) -> tuple[Array, Array]:
            vectors = pca.standardise(pca.maker.make(statistics))
            return vectors, vectors @ pca.directions

        def add_product(vectors: Array, projected: Array, rows: slice) -> None:
            products[rows] += vectors[:, rows].T @ projected

        for statistics in map(device.put, blocks):
            halves = [statistics[half] for half in spans(len(statistics), (len(statistics) + 1) // 2)]
            vectors, projected = map(xp.concat, zip(*device.map(project, halves), strict=True))
            tasks = spans(len(products), max(1, device.block(_TASK_CELLS) // 4 // products.shape[1]))
            device.for_each(partial(add_product, vectors, projected), tasks)
            captured += float(xp.sum(xp.square(projected[:, : state.settings.rank]), dtype=xp.float64))
            total += float(xp.sum(xp.vecdot(vectors, vectors), dtype=xp.float64))
            utterances += len(vectors)
        return PcaSums(products, captured, total, utterances)

    def update(self, state: PcaTraining, sums: PcaSums) -> PcaTraining:
        pca, settings = state.pca, state.settings
        if pca.directions.size:
            values, directions = _nystrom_eigen(
                self.device.put(pca.directions), self.device.put(sums.products)
            )
            pca = replace(pca, directions=directions)
            if state.variances is not None:
                pca = _rescaled_by_noise(pca, values[: settings.rank] / sums.utterances, state.variances)
            return replace(state, pca=pca)
        shift, square = to_host(sums.products).T / sums.utterances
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
        variances = deviation**2 if settings.method == "factor-analysis" else None
        return replace(state, pca=started, variances=variances)

    def objective(self, sums: PcaSums) -> float:
        """The share of the variance that the kept directions explain."""
        return sums.captured / sums.total if sums.total else 0.0
