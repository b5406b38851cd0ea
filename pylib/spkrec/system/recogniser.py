"""The models of a trained system, from the front ends to the calibration."""

from dataclasses import dataclass

import numpy as np

from spkrec.backends.back_end import BackEnd
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.embedders.embedder import Embedder
from spkrec.errors import require
from spkrec.features.frontend import FrontEnd
from spkrec.features.network_front_end import NetworkFrontEnd
from spkrec.numerics.arrays import Array
from spkrec.scoring.calibration import Calibration
from spkrec.scoring.scores import compare, rows_of_speakers, rows_of_tests


@dataclass(frozen=True)
class Branch:
    """One way from samples to a score."""

    front_end: FrontEnd | NetworkFrontEnd
    embedder: Embedder
    back_end: BackEnd

    def embed(self, frames: Array) -> Array:
        """A matrix of one row."""
        ((_, vector),) = self.embedder.extract([("audio", frames)])
        return vector[None].astype(np.float32)

    def model(self, total: Array, count: int) -> Array:
        """A speaker's row, from the sum of their transformed vectors. Scorers need no more than that."""
        copies = np.broadcast_to(total / count, (count, len(total)))
        row: Array = rows_of_speakers(
            self.back_end, LabelledEmbeddings(copies, np.zeros(count, np.intp), ("speaker",))
        )[0]
        return row


@dataclass(frozen=True)
class Recogniser:
    """A speaker's total and model are each one vector: the branches' parts, end to end."""

    branches: tuple[Branch, ...]
    calibration: Calibration

    def __post_init__(self) -> None:
        count, weights = len(self.branches), len(self.calibration.weights)
        require(count == weights, f"the calibration is for {weights} branches, and there are {count}")
        require(
            len({item.front_end.rate for item in self.branches}) == 1, "the branches differ in sample rate"
        )

    @property
    def rate(self) -> int:
        return self.branches[0].front_end.rate

    @property
    def highest_frequency(self) -> float:
        return max(item.front_end.band[1] for item in self.branches)

    def _embed(self, samples: Array) -> list[tuple[BackEnd, Array]]:
        front_ends = {item.front_end for item in self.branches}
        frames = {front_end: front_end.extract([samples])[0] for front_end in front_ends}
        return [(item.back_end, item.embed(frames[item.front_end])) for item in self.branches]

    def contribution(self, samples: Array) -> Array:
        """What one recording adds to its speaker's total."""
        return np.hstack([back_end.transform.apply(vector)[0] for back_end, vector in self._embed(samples)])

    def model(self, total: Array, count: int) -> Array:
        ends = np.cumsum([item.back_end.transform.output_dimension for item in self.branches])
        parts = zip(self.branches, np.split(total, ends[:-1]), strict=True)
        return np.hstack([branch.model(part, count) for branch, part in parts])

    def test_embeddings(self, samples: Array) -> list[Array]:
        return [rows_of_tests(back_end, vector) for back_end, vector in self._embed(samples)]

    def llrs(self, test_embeddings: list[Array], models: Array) -> Array:
        """One for each row of models."""
        parts = np.split(models, np.cumsum([test.size for test in test_embeddings])[:-1], axis=1)
        scores = [compare(test, part)[0] for test, part in zip(test_embeddings, parts, strict=True)]
        return self.calibration.apply(np.array(scores))
