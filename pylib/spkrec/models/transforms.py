"""Transforms of vectors before scoring: centring, whitening, LDA, WCCN and length normalisation."""

from dataclasses import dataclass

import numpy as np

from spkrec.arrays import Array, spans
from spkrec.errors import SpkrecError, require
from spkrec.models.labelled import BLOCK_VECTORS, Labelled, regularised
from spkrec.models.linalg import diagonalise_together, whitener

STEPS = ("centre", "whiten", "lda", "wccn", "length-norm")


def unit_length(vectors: Array) -> Array:
    """A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Array = vectors / np.where(lengths > 0, lengths, 1)
    return scaled


@dataclass(frozen=True)
class Layer:
    """(x − mean)·matrix, with either part optional, and then perhaps scaling to length √D."""

    mean: Array | None = None
    matrix: Array | None = None
    normalise: bool = False

    def apply(self, vectors: Array) -> Array:
        if self.mean is not None:
            vectors = vectors - self.mean
        if self.matrix is not None:
            vectors = vectors @ self.matrix
        return unit_length(vectors) * vectors.shape[1] ** 0.5 if self.normalise else vectors


@dataclass(frozen=True)
class Transform:
    dimension: int
    layers: tuple[Layer, ...]

    def apply(self, vectors: Array) -> Array:
        if vectors.shape[1] != self.dimension:
            raise SpkrecError(
                f"the vectors have {vectors.shape[1]} dimensions, but the model takes {self.dimension}"
            )
        blocks = []
        for block in spans(max(1, len(vectors)), BLOCK_VECTORS):
            part = vectors[block].astype(np.float64)
            for layer in self.layers:
                part = layer.apply(part)
            blocks.append(part.astype(vectors.dtype))
        return np.concatenate(blocks)


def _fit_layer(step: str, data: Labelled, lda_dim: int) -> Layer:
    if step == "length-norm":
        return Layer(normalise=True)
    if step == "centre":
        return Layer(data.mean)
    if step == "whiten":
        scatter = data.within_scatter + data.between_scatter
        require(scatter.any(), "whitening needs two different vectors")
        return Layer(data.mean, whitener(regularised(scatter, len(data.labels) - 1)))
    data.require_variation(step.upper())
    if step == "wccn":
        return Layer(data.mean, whitener(data.within_covariance()))
    _, directions = diagonalise_together(data.between_scatter, data.within_covariance())
    return Layer(data.mean, directions[:, : min(lda_dim, len(data.speakers) - 1)])


def fit_transform(data: Labelled, steps: str, lda_dim: int) -> tuple[Transform, Labelled]:
    """Fit comma-separated steps, each on the output of those before. Also gives the transformed data."""
    dimension, layers = data.vectors.shape[1], []
    for step in [] if steps in ("", "none") else steps.split(","):
        require(step in STEPS, f"unknown transform '{step}'; choose from {', '.join(STEPS)}, or none")
        layers.append(_fit_layer(step, data, lda_dim))
        data = data.with_vectors(Transform(data.vectors.shape[1], (layers[-1],)).apply(data.vectors))
    return Transform(dimension, tuple(layers)), data
