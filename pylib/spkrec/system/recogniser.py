"""The models of a trained system, from the front ends to the calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spkrec.backends.back_end import BackEnd
from spkrec.backends.cosine import Cosine
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.embedders.embedder import Embedder
from spkrec.errors import require
from spkrec.features.frontend import FrontEnd
from spkrec.features.network_front_end import NetworkFrontEnd
from spkrec.numerics.arrays import Array, evenly_spaced
from spkrec.scoring.calibration import Calibration
from spkrec.scoring.scores import compare, rows_of_speakers, rows_of_tests

# Speech is cut into pieces of this many frames or a little more, and so many of them are embedded at most.
_PIECE_FRAMES, _MOST_PIECES = 200, 16


class Embedded(NamedTuple):
    """One recording, as the branches' embedders give it."""

    vectors: list[Array]  # one for each branch
    seconds: float  # of audio, pauses included
    frames: int  # of speech, for the first branch
    pieces: Sequence["Embedded"] = ()  # some seconds each, to find a second voice
    decoys: Sequence["Embedded"] = ()


def averaged(parts: Sequence[Embedded]) -> Embedded:
    """A recording from its pieces, each by its share of the speech."""
    weights = [part.frames for part in parts]
    by_branch = zip(*(part.vectors for part in parts), strict=True)
    vectors = [np.average(rows, axis=0, weights=weights).astype(np.float32) for rows in by_branch]
    pieces = [piece for part in parts for piece in part.pieces]
    pieces = [pieces[index] for index in evenly_spaced(len(pieces), _MOST_PIECES)]
    decoys = parts[int(np.argmax(weights))].decoys
    return Embedded(vectors, sum(part.seconds for part in parts), sum(weights), pieces, decoys)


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

    def embed(self, samples: Array, *, with_pieces: bool = False) -> Embedded:
        by_front_end = {front_end: front_end.extract([samples])[0] for front_end in self.front_ends}
        frames = [by_front_end[item.front_end] for item in self.branches]
        whole = self._embed_frames(frames, len(samples) / self.rate)
        count = min(map(len, frames)) // _PIECE_FRAMES
        if not with_pieces or count < 2:
            return whole
        cut = list(zip(*(np.array_split(own, count) for own in frames), strict=True))
        chosen = (self._as_if_alone(cut[index]) for index in evenly_spaced(count, _MOST_PIECES))
        return whole._replace(pieces=[self._embed_frames(piece, whole.seconds / count) for piece in chosen])

    def _embed_frames(self, frames: Sequence[Array], seconds: float) -> Embedded:
        vectors = [item.embed(own)[0] for item, own in zip(self.branches, frames, strict=True)]
        return Embedded(vectors, seconds, len(frames[0]))

    def _as_if_alone(self, piece: Sequence[Array]) -> list[Array]:
        """A network's frames have lost the whole recording's mean, which holds every voice in it."""
        return [
            item.front_end.normalise(own) if isinstance(item.front_end, NetworkFrontEnd) else own
            for item, own in zip(self.branches, piece, strict=True)
        ]

    def contribution(self, recording: Embedded) -> Array:
        """What one recording adds to its speaker's total."""
        parts = zip(self.branches, recording.vectors, strict=True)
        return np.hstack([item.back_end.transform.apply(vector[None])[0] for item, vector in parts])

    def model(self, total: Array, count: int) -> Array:
        ends = np.cumsum([item.back_end.transform.output_dimension for item in self.branches])
        parts = zip(self.branches, np.split(total, ends[:-1]), strict=True)
        return np.hstack([branch.model(part, count) for branch, part in parts])

    def llrs_within(self, models: Array) -> Array | None:
        """(speakers, speakers), where every scorer takes a model for a test, as a cosine does."""
        assert self.calibration
        if not all(isinstance(item.back_end.scorer, Cosine) for item in self.branches):
            return None
        # A row ends with its two moments against the cohort.
        ends = np.cumsum([item.back_end.transform.output_dimension + 2 for item in self.branches])
        return self.calibration.apply(
            np.array([compare(part, part) for part in np.split(models, ends[:-1], axis=1)])
        )

    def llrs(self, tests: Sequence[Embedded], models: Array) -> Array:
        """(tests, speakers), for speakers' models as rows."""
        assert self.calibration
        by_branch = zip(self.branches, zip(*(test.vectors for test in tests), strict=True), strict=True)
        test_rows = [rows_of_tests(item.back_end, np.array(vectors)) for item, vectors in by_branch]
        parts = np.split(models, np.cumsum([rows.shape[1] for rows in test_rows])[:-1], axis=1)
        scores = [compare(rows, part) for rows, part in zip(test_rows, parts, strict=True)]
        return self.calibration.apply(np.array(scores))
