"""From embeddings to a ranking, an LLR and a name."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from spkrec.numerics.arrays import Array
from spkrec.scoring.open_set import default_threshold
from spkrec.system.recogniser import Embedded, Recogniser
from spkrec.system.speakers import Enrolled

# Below this LLR, a recording is plainly not of the voice that it is enrolled with.
PLAINLY_ANOTHER = -6.0


class Match(NamedTuple):
    name: str
    llr: float


@dataclass(frozen=True)
class Decision:
    """`llr` is the best match's natural log-likelihood ratio. `name` is None if that is below `threshold`.

    `path` is the audio's, if it was given by one.
    """

    name: str | None
    llr: float
    threshold: float
    ranking: tuple[Match, ...]
    path: str | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        """So that `if system.verify(...)` means what it says."""
        return self.name is not None


@dataclass(frozen=True)
class Comparison:
    """Two recordings are of the `same` person if `llr` reaches `threshold`."""

    same: bool
    llr: float
    threshold: float

    def __bool__(self) -> bool:
        return self.same


def _best(llrs: Array, top: int) -> Array:
    """The rows of the highest, in falling order, without sorting everyone."""
    rows = np.sort(np.argpartition(-llrs, top)[:top]) if top < len(llrs) else np.arange(len(llrs))
    best: Array = rows[np.argsort(-llrs[rows], kind="stable")]
    return best


def decide(
    recogniser: Recogniser, tests: Sequence[Embedded], candidates: Enrolled, threshold: float | None, top: int
) -> list[Decision]:
    threshold = default_threshold(len(candidates.names)) if threshold is None else threshold
    decisions = []
    for llrs in recogniser.llrs(tests, candidates.models):
        ranking = tuple(Match(candidates.names[row], float(llrs[row])) for row in _best(llrs, top))
        name, llr = ranking[0]
        decisions.append(Decision(name if llr >= threshold else None, llr, threshold, ranking))
    return decisions


def llrs_against(recogniser: Recogniser, tests: Sequence[Embedded], model: Array) -> Array:
    """Of each test against one speaker's model, with nobody else in view."""
    llrs: Array = recogniser.llrs(tests, model[None].astype(np.float32))[:, 0]
    return llrs


def compare(recogniser: Recogniser, first: Embedded, second: Embedded, threshold: float | None) -> Comparison:
    """Each is enrolled and the other tested, so their order does not matter."""
    both_ways = [
        llrs_against(recogniser, [test], recogniser.model(recogniser.contribution(enrolled), 1))
        for enrolled, test in ((first, second), (second, first))
    ]
    llr, threshold = float(np.mean(both_ways)), default_threshold(1) if threshold is None else threshold
    return Comparison(llr >= threshold, llr, threshold)
