"""Cosine scoring against the mean of a speaker's vectors."""

from dataclasses import dataclass

import numpy as np

from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.transforms import unit_length
from spkrec.numerics.arrays import Array


@dataclass(frozen=True)
class Cosine:
    def enroll(self, speakers: LabelledEmbeddings) -> Array:
        return self.embed_tests(speakers.means)

    def embed_tests(self, vectors: Array) -> Array:
        """Unit vectors lose nothing that matters in float32, and whole supervectors are long."""
        return unit_length(vectors).astype(np.float32)


@dataclass(frozen=True)
class DampedCosine:
    """Unit vectors are damped to x − xVVᵀ, and left so: the more of one is channel, the less it says."""

    nuisance: Array  # V

    def enroll(self, speakers: LabelledEmbeddings) -> Array:
        return self.embed_tests(speakers.means)

    def embed_tests(self, vectors: Array) -> Array:
        unit = unit_length(vectors).astype(np.float32)
        damped: Array = unit - unit @ self.nuisance @ self.nuisance.T
        return damped
