"""Transforms of vectors before scoring: centring, whitening, LDA, WCCN, NAP and length normalisation."""

from dataclasses import dataclass

import numpy as np

from spkrec.backends.labelled import LabelledEmbeddings, regularised
from spkrec.backends.nuisance import damping, fit_nuisance
from spkrec.backends.ready import load_ready
from spkrec.errors import SpkrecError, require
from spkrec.numerics.arrays import Array, spans
from spkrec.numerics.linalg import diagonalise_together, whitener
from spkrec.settings import Settings, setting

STEPS = ("centre", "whiten", "lda", "wccn", "nap", "campplus", "adapt", "length-norm")
TRANSFORM_HELP = f"steps before scoring, in order, from {', '.join(STEPS)}"
_BLOCK_CELLS = 1 << 20
# `adapt` goes half of the way with this many speakers: to their mean, and to its full damping.
_SPEAKERS_FOR_MEAN, _SPEAKERS_FOR_DAMPING = 60, 20
_FULL_DAMPING = 0.5


@dataclass(frozen=True)
class TransformSettings(Settings):
    transform: str = setting("whiten,length-norm", TRANSFORM_HELP)
    lda_dim: int = setting(200, "dimensions that lda keeps, if there are more speakers than that", low=1)
    nap_rank: int = setting(80, "most directions that nap damps", low=1)


def unit_length(vectors: Array) -> Array:
    """A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Array = vectors / np.where(lengths > 0, lengths, 1)
    return scaled


@dataclass(frozen=True)
class Layer:
    """(x − mean)·(I − VVᵀ)·matrix, with each part optional, and then perhaps scaling to length √D."""

    mean: Array | None = None
    matrix: Array | None = None
    normalise: bool = False
    nuisance: Array | None = None  # V

    def apply(self, vectors: Array) -> Array:
        if self.mean is not None:
            vectors = vectors - self.mean
        if self.nuisance is not None:
            vectors = vectors - vectors.astype(np.float32) @ self.nuisance @ self.nuisance.T
        if self.matrix is not None:
            vectors = vectors @ self.matrix
        return unit_length(vectors) * vectors.shape[1] ** 0.5 if self.normalise else vectors


@dataclass(frozen=True)
class Transform:
    dimension: int
    layers: tuple[Layer, ...]

    @property
    def output_dimension(self) -> int:
        widths = [layer.matrix.shape[1] for layer in self.layers if layer.matrix is not None]
        return widths[-1] if widths else self.dimension

    def apply(self, vectors: Array, *, overwrite: bool = False) -> Array:
        if vectors.shape[1] != self.dimension:
            raise SpkrecError(
                f"the vectors have {vectors.shape[1]} dimensions, but the model takes {self.dimension}"
            )
        shape = len(vectors), self.output_dimension
        result = vectors if overwrite and shape == vectors.shape else np.empty(shape, vectors.dtype)
        for block in spans(len(vectors), max(1, _BLOCK_CELLS // self.dimension)):
            part = vectors[block].astype(np.float64)
            for layer in self.layers:
                part = layer.apply(part)
            result[block] = part
        return result


def campplus_layers(mean: Array) -> tuple[Layer, ...]:
    """The default network's ready transform, given the mean of its unit embeddings."""
    return Layer(normalise=True), Layer(mean * len(mean) ** 0.5, normalise=True)


def _adapted(data: LabelledEmbeddings) -> Layer:
    """Centring and WCCN, each only as far as the number of speakers supports."""
    count = len(data.speakers)
    mean = data.means.mean(axis=0) * count / (count + _SPEAKERS_FOR_MEAN)
    strength = _FULL_DAMPING * count / (count + _SPEAKERS_FOR_DAMPING)
    return Layer(mean, nuisance=damping(data.vectors - data.means[data.labels], strength))


def _fit_layers(step: str, data: LabelledEmbeddings, settings: TransformSettings) -> tuple[Layer, ...]:
    if step == "campplus":
        return campplus_layers(load_ready(data.vectors.shape[1]).mean)
    return (_fit_layer(step, data, settings),)


def _fit_layer(step: str, data: LabelledEmbeddings, settings: TransformSettings) -> Layer:
    if step == "length-norm":
        return Layer(normalise=True)
    if step == "centre":
        return Layer(data.mean)
    if step == "adapt":
        return _adapted(data)
    if step == "nap":
        return Layer(data.mean, nuisance=fit_nuisance(data, settings.nap_rank))
    if step == "whiten":
        scatter = data.within_scatter + data.between_scatter
        require(scatter.any(), "whitening needs two different vectors")
        return Layer(data.mean, whitener(regularised(scatter, len(data.labels) - 1)))
    data.require_variation(step.upper())
    if step == "wccn":
        return Layer(data.mean, whitener(data.within_covariance()))
    _, directions = diagonalise_together(data.between_scatter, data.within_covariance())
    return Layer(data.mean, directions[:, : min(settings.lda_dim, len(data.speakers) - 1)])


def fit_transform(
    data: LabelledEmbeddings, settings: TransformSettings
) -> tuple[Transform, LabelledEmbeddings]:
    """Fit comma-separated steps, each on the output of those before. Also gives the transformed data."""
    dimension, steps = data.vectors.shape[1], settings.transform
    layers: list[Layer] = []
    for step in [] if steps in ("", "none") else steps.split(","):
        require(step in STEPS, f"unknown transform '{step}'; choose from {', '.join(STEPS)}, or none")
        latest = Transform(data.vectors.shape[1], _fit_layers(step, data, settings))
        data = data.with_vectors(latest.apply(data.vectors, overwrite=bool(layers)))
        layers += latest.layers
    return Transform(dimension, tuple(layers)), data
