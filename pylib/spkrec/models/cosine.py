"""Cosine scoring against the mean of a speaker's vectors."""

from dataclasses import dataclass

import numpy as np

from spkrec.arrays import Array
from spkrec.models.labelled import Labelled
from spkrec.models.transforms import unit_length


@dataclass(frozen=True)
class Cosine:
    def enrol(self, speakers: Labelled) -> Array:
        return self.probe(speakers.means)

    def probe(self, vectors: Array) -> Array:
        """Unit vectors lose nothing that matters in float32, and whole supervectors are long."""
        return unit_length(vectors).astype(np.float32)
