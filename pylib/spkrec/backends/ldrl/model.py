"""Encoding and scoring with a trained LDRL model (Huang and others, 2021, eqs. 11 and 12)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spkrec.backends.closed_set import places_among
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.transforms import unit_length
from spkrec.errors import error_context
from spkrec.limits import named
from spkrec.numerics.arrays import Array
from spkrec.numerics.ridge import ridge_solution


@dataclass(frozen=True)
class Ldrl:
    """LDL has no W, and LRL no C: those arrays are empty, and their halves of eq. 12 drop out."""

    dictionary: Array  # D, (m, h)
    relevance: Array  # W, (h, k)
    classifier: Array  # C, (s, h)
    table: Array  # (s, k)
    speakers: tuple[str, ...]
    scale: float  # vectors are multiplied by this first
    ridge: float  # λ
    anchors: str  # a speaker is its "enrolled" vectors' mean [y; Cy], or the "table"'s [Wa; e]

    @cached_property
    def _encoder(self) -> Array:
        return ridge_solution(self.dictionary, self.scale * np.eye(len(self.dictionary)), self.ridge)

    def encode(self, vectors: Array) -> Array:
        """y = (DᵀD + λI)⁻¹Dᵀx for each row."""
        latent: Array = vectors @ self._encoder.T
        return latent

    @cached_property
    def _span(self) -> tuple[Array, Array]:
        """Q and R with [y; Cy] = QRx. Q is orthonormal, so cosines need only Rx, whose size is m."""
        halves = [self._encoder] if self.relevance.size else []
        return np.linalg.qr(np.vstack([*halves, self.classifier @ self._encoder]))

    def embed_tests(self, vectors: Array) -> Array:
        return unit_length(vectors @ self._span[1].T)

    def enroll(self, speakers: LabelledEmbeddings) -> Array:
        if self.anchors == "enrolled":
            return self.embed_tests(speakers.means)
        with error_context(named("anchors", "table")):
            places = places_among(self.speakers, speakers.speakers)
        basis = self._span[0]
        targets = self.table[places] @ self.relevance.T if self.relevance.size else np.empty((len(places), 0))
        anchors, squared_lengths = targets @ basis[: targets.shape[1]], np.square(targets).sum(axis=1)
        if self.classifier.size:
            anchors, squared_lengths = anchors + basis[targets.shape[1] + places], squared_lengths + 1
        scaled: Array = anchors / np.sqrt(squared_lengths.clip(1e-300))[:, None]
        return scaled
