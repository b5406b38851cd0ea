"""Vectors with their speakers, and the scatter within and between speakers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spkrec.errors import require
from spkrec.numerics.arrays import Array, positions, spans

BLOCK_VECTORS = 8192


@dataclass(frozen=True)
class LabelledEmbeddings:
    vectors: Array  # (N, D)
    labels: Array  # (N,), indices into `speakers`
    speakers: tuple[str, ...]  # sorted
    keys: tuple[str, ...] = ()
    sessions: tuple[str, ...] = ()  # each vector's recording occasion, where that is known

    @classmethod
    def from_names(
        cls, vectors: Array, names: Sequence[str], keys: Sequence[str] = ()
    ) -> "LabelledEmbeddings":
        speakers = tuple(sorted(set(names)))
        return cls(vectors, positions(names, speakers).astype(np.intp), speakers, tuple(keys))

    @classmethod
    def singles(cls, vectors: Array) -> "LabelledEmbeddings":
        """Each vector as a speaker of its own, in order."""
        return cls(vectors, np.arange(len(vectors)), tuple(f"{row:09}" for row in range(len(vectors))))

    def joined(self, other: "LabelledEmbeddings", name: str) -> "LabelledEmbeddings":
        require(other.vectors.shape[1] == self.vectors.shape[1], f"{name}: its vectors are of another size")
        names = [part.speakers[label] for part in (self, other) for label in part.labels]
        both = LabelledEmbeddings.from_names(
            np.vstack([self.vectors, other.vectors]), names, self.keys + other.keys
        )
        return replace(both, sessions=self.sessions + other.sessions)

    def with_vectors(self, vectors: Array) -> "LabelledEmbeddings":
        return replace(self, vectors=vectors)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.labels, minlength=len(self.speakers))

    @cached_property
    def means(self) -> Array:
        """(speakers, D)."""
        if len(self.speakers) < self.vectors.shape[1]:  # whichever loop is shorter
            groups = np.split(np.argsort(self.labels, kind="stable"), np.cumsum(self.counts)[:-1])
            sums = np.array([self.vectors[rows].sum(axis=0, dtype=np.float64) for rows in groups])
        else:
            sums = np.array(
                [np.bincount(self.labels, column, len(self.speakers)) for column in self.vectors.T]
            ).T
        means: Array = np.ascontiguousarray(sums) / self.counts[:, None]
        return means

    @cached_property
    def mean(self) -> Array:
        mean: Array = self.counts @ self.means / len(self.labels)
        return mean

    @cached_property
    def within_scatter(self) -> Array:
        scatter = np.zeros((self.vectors.shape[1],) * 2)
        for block in spans(len(self.labels), BLOCK_VECTORS):
            residuals = self.vectors[block] - self.means[self.labels[block]]
            scatter += residuals.T @ residuals
        return scatter

    @cached_property
    def between_scatter(self) -> Array:
        offsets = self.means - self.mean
        scatter: Array = (offsets.T * self.counts) @ offsets
        return scatter

    @property
    def degrees_within(self) -> int:
        return len(self.labels) - len(self.speakers)

    def require_variation(self, purpose: str) -> None:
        require(len(self.speakers) > 1, f"{purpose} needs at least two speakers")
        require(self.within_scatter.any(), f"{purpose} needs a speaker with two different utterances")

    def session_covariance(self) -> Array:
        """How one speaker's sessions' means differ; zero unless someone has two sessions."""
        if len(self.sessions) != len(self.labels):
            return np.zeros((self.vectors.shape[1],) * 2)
        names = [f"{label} {session}" for label, session in zip(self.labels, self.sessions, strict=True)]
        by_session = LabelledEmbeddings.from_names(self.vectors, names)
        owners = np.empty(len(by_session.speakers), np.intp)
        owners[by_session.labels] = self.labels
        means = LabelledEmbeddings(by_session.means, owners, self.speakers)
        return means.within_scatter / max(1, means.degrees_within)

    def within_covariance(self) -> Array:
        return regularised(self.within_scatter, self.degrees_within)


def prior_weight(degrees: int, size: int) -> float:
    """How many imagined, isotropic observations join a covariance estimate.

    With about as many vectors as dimensions, some directions look noiseless and would rule every score. From
    four vectors per dimension on, only a trace is added, for directions that are truly constant.
    """
    return max(size - degrees / 4, degrees * 1e-7)


def regularised(scatter: Array, degrees: int) -> Array:
    size, weight = len(scatter), prior_weight(degrees, len(scatter))
    level = np.trace(scatter) / (size * max(degrees, 1))
    covariance: Array = (scatter + weight * level * np.eye(size)) / (degrees + weight)
    return covariance
