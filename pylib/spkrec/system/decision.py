"""From embeddings to a ranking, an LLR and a name."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from spkrec.numerics.arrays import Array
from spkrec.scoring.open_set import TEAM_SIZES, Team, default_threshold, find_discount, other_voice
from spkrec.system.recogniser import Embedded, Recogniser
from spkrec.system.speakers import Enrolled

SHARED_CHANNEL = (
    "other voices would match in this audio too, so it is too unlike what the system was calibrated on; "
    "enrol more people from there, or see spkrec recalibrate"
)
SEVERAL_VOICES = "it holds more than one voice; spkrec diarize tells them apart"


class Match(NamedTuple):
    name: str
    llr: float


@dataclass(frozen=True)
class Decision:
    """`llr` is the best match's natural log-likelihood ratio. `name` is None if that is below `threshold`.

    `reason` says why a match that would have had a name was not trusted. `path` is the audio's, if any.
    """

    name: str | None
    llr: float
    threshold: float
    ranking: tuple[Match, ...]
    reason: str | None = None
    path: str | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        """So that `if system.verify(...)` means what it says."""
        return self.name is not None


@dataclass(frozen=True)
class Comparison:
    """Two recordings are of the `same` person if `llr` reaches `threshold`. `reason` is a Decision's."""

    same: bool
    llr: float
    threshold: float
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.same


def _best(llrs: Array, top: int) -> Array:
    """The rows of the highest, in falling order, without sorting everyone."""
    rows = np.sort(np.argpartition(-llrs, top)[:top]) if top < len(llrs) else np.arange(len(llrs))
    best: Array = rows[np.argsort(-llrs[rows], kind="stable")]
    return best


def _discounted(
    recogniser: Recogniser, test: Embedded, llrs: Array, rows: Array, match: Array, team: Team | None = None
) -> tuple[Array, bool]:
    """The LLRs of those rows, whose first has the model `match`; and whether the test has two voices."""
    assert recogniser.calibration
    strangers = recogniser.calibration.strangers
    parts = [*test.decoys, *test.pieces]
    part_llrs = llrs_against(recogniser, parts, match) if parts else np.empty(0)
    decoy_llrs, piece_llrs = np.split(part_llrs, [len(test.decoys)])
    decoy_level = decoy_llrs.mean(keepdims=True) if test.decoys else None
    discount = find_discount(llrs[None], strangers, decoy_level, team, rows[:1])
    (ranked,) = discount.apply(llrs[None, rows])
    other = other_voice(piece_llrs - discount.lift, strangers)
    if other is None or other >= ranked[0]:
        return ranked, False
    return ranked - ranked[0] + other, True


def _reason(plain: float, final: float, threshold: float, has_two_voices: bool) -> str | None:
    if not final < threshold <= plain:
        return None
    return SEVERAL_VOICES if has_two_voices else SHARED_CHANNEL


def decide(
    recogniser: Recogniser,
    tests: Sequence[Embedded],
    enrolled: Enrolled,
    threshold: float | None,
    top: int,
    claimed: int | None = None,
) -> list[Decision]:
    """Identify each test, or verify the speaker in the row `claimed`. The others are then only rivals."""
    if threshold is None:
        threshold = default_threshold(len(enrolled.names) if claimed is None else 1)
    within = recogniser.llrs_within(enrolled.models) if len(enrolled.names) in TEAM_SIZES else None
    team = None if within is None else Team.from_llrs(within)
    decisions = []
    for test, llrs in zip(tests, recogniser.llrs(tests, enrolled.models), strict=True):
        rows = _best(llrs, top) if claimed is None else np.array([claimed])
        ranked, has_two_voices = _discounted(recogniser, test, llrs, rows, enrolled.models[rows[0]], team)
        ranking = tuple(Match(enrolled.names[row], float(llr)) for row, llr in zip(rows, ranked, strict=True))
        name, llr = ranking[0]
        reason = _reason(llrs[rows[0]], llr, threshold, has_two_voices)
        decisions.append(Decision(name if llr >= threshold else None, llr, threshold, ranking, reason))
    return decisions


def llrs_against(recogniser: Recogniser, tests: Sequence[Embedded], model: Array) -> Array:
    """Of each test against one speaker's model, with nobody else in view."""
    llrs: Array = recogniser.llrs(tests, model[None].astype(np.float32))[:, 0]
    return llrs


def compare(recogniser: Recogniser, first: Embedded, second: Embedded, threshold: float | None) -> Comparison:
    """Each is enrolled and the other tested, so their order does not matter."""
    plain, final, are_mixed = [], [], []
    for enrolled, test in ((first, second), (second, first)):
        model = recogniser.model(recogniser.contribution(enrolled), 1)
        llrs = llrs_against(recogniser, [test], model)
        ranked, has_two_voices = _discounted(recogniser, test, llrs, np.array([0]), model)
        plain.append(llrs[0])
        final.append(ranked[0])
        are_mixed.append(has_two_voices)
    llr = float(min(final) if any(are_mixed) else np.mean(final))
    threshold = default_threshold(1) if threshold is None else threshold
    reason = _reason(float(np.mean(plain)), llr, threshold, any(are_mixed))
    return Comparison(llr >= threshold, llr, threshold, reason)
