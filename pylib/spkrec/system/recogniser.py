"""The models of a trained system, from the front ends to the calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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


class Embedded(NamedTuple):
    """One recording, as the branches' embedders give it."""

    vectors: list[Array]  # one for each branch
    seconds: float  # of audio, pauses included
    frames: int  # of speech, for the first branch


def averaged(parts: Sequence[Embedded]) -> Embedded:
    """A recording from its pieces, each by its share of the speech."""
    weights = [part.frames for part in parts]
    by_branch = zip(*(part.vectors for part in parts), strict=True)
    vectors = [np.average(rows, axis=0, weights=weights).astype(np.float32) for rows in by_branch]
    return Embedded(vectors, sum(part.seconds for part in parts), sum(weights))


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
    """A speaker's total and model are each one vector: the branches' parts, end to end.

    Without a calibration, it can only embed.
    """

    branches: tuple[Branch, ...]
    calibration: Calibration | None

    def __post_init__(self) -> None:
        count = len(self.branches)
        weights = len(self.calibration.weights) if self.calibration else count
        require(count == weights, f"the calibration is for {weights} branches, and there are {count}")
        require(
            len({item.front_end.rate for item in self.branches}) == 1, "the branches differ in sample rate"
        )

    @property
    def rate(self) -> int:
        return self.branches[0].front_end.rate

    @property
    def front_ends(self) -> list[FrontEnd | NetworkFrontEnd]:
        """Each once, in the branches' order."""
        return list(dict.fromkeys(item.front_end for item in self.branches))

    def embed(self, samples: Array) -> Embedded:
        frames = {front_end: front_end.extract([samples])[0] for front_end in self.front_ends}
        vectors = [item.embed(frames[item.front_end])[0] for item in self.branches]
        return Embedded(vectors, len(samples) / self.rate, len(frames[self.branches[0].front_end]))

    def contribution(self, recording: Embedded) -> Array:
        """What one recording adds to its speaker's total."""
        parts = zip(self.branches, recording.vectors, strict=True)
        return np.hstack([item.back_end.transform.apply(vector[None])[0] for item, vector in parts])

    def model(self, total: Array, count: int) -> Array:
        ends = np.cumsum([item.back_end.transform.output_dimension for item in self.branches])
        parts = zip(self.branches, np.split(total, ends[:-1]), strict=True)
        return np.hstack([branch.model(part, count) for branch, part in parts])

    def llrs(self, tests: Sequence[Embedded], models: Array) -> Array:
        """(tests, speakers), for speakers' models as rows."""
        assert self.calibration
        by_branch = zip(self.branches, zip(*(test.vectors for test in tests), strict=True), strict=True)
        test_rows = [rows_of_tests(item.back_end, np.array(vectors)) for item, vectors in by_branch]
        parts = np.split(models, np.cumsum([rows.shape[1] for rows in test_rows])[:-1], axis=1)
        scores = [compare(rows, part) for rows, part in zip(test_rows, parts, strict=True)]
        return self.calibration.apply(np.array(scores))
