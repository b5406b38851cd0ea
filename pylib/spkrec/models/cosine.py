"""Cosine scoring against the mean of a speaker's vectors."""

from dataclasses import dataclass

from spkrec.arrays import Array
from spkrec.models.labelled import Labelled
from spkrec.models.transforms import unit_length


@dataclass(frozen=True)
class Cosine:
    def enrol(self, speakers: Labelled) -> Array:
        return unit_length(speakers.means)

    def probe(self, vectors: Array) -> Array:
        return unit_length(vectors)
