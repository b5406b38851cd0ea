"""Naming a speaker, or nobody. docs/names.md explains the method.

A room, a line or a length that two recordings share lifts every speaker's LLR, and spreads them apart. So a
test's LLRs for people who cannot be its speaker are compared with those of the calibration's strangers, and
what they have gained is taken from the match too.
"""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from spkrec.errors import require
from spkrec.numerics.arrays import Array
from spkrec.scoring.trials import LOST_SCORE

# With fewer speakers enrolled than this, a trained system adds decoys to the rivals.
ENOUGH_ENROLLED = 10

# So many enrolled speakers are also scored against each other.
TEAM_SIZES = range(5, 65)

# A channel also favours like voices, so its lift is taken off with this margin, in the rivals' deviations.
_MARGIN = 1.25
# In deviations: a lift up to the first may be chance, and from the second all of it counts.
_DOUBTFUL_LIFTS = 0.5, 1.25
# Two models meet with more audio than a test and a model do, so this share of what they show carries over.
_TEAM_SHARE = 0.5
# The calibration's deviation counts for as much as this many rivals' LLRs.
_PRIOR_RIVALS = 2
# Among many enrolled, the few who share the test's channel show in the LLR of this rank.
_CROWD_RANK, _LEAST_CROWD, _CROWD_ALLOWANCE = 6, 24, 0.75
# Decoys show about half of a lift, and a true speaker's decoys keep a little of the voice. The allowance
# for that, in deviations, falls as more speakers give a stranger more chances.
_DECOY_GAIN, _DECOY_ALLOWANCE = 2.0, 0.75
_LEAST_DEVIATION, _LEAST_SPREAD = 1.0, 0.7
# Several voices: this share of the pieces speaks against the match, this many deviations below the rest.
_OTHER_VOICE_SHARE, _OTHER_VOICE_GAP = 0.25, 3.0


@dataclass(frozen=True)
class Strangers:
    """The mean and deviation of non-target LLRs, in audio like the calibration's.

    Where the LLR follows a plain cosine, `ceiling` is that of a recording against itself.
    """

    mean: float
    deviation: float
    ceiling: float | None = None

    def __post_init__(self) -> None:
        is_sound = math.isfinite(self.mean) and 0 < self.deviation < math.inf
        require(is_sound, "the mean or the deviation of its strangers' ratios is damaged")
        require(self.ceiling is None or self.ceiling > self.mean, "its strangers score above its ceiling")

    @classmethod
    def from_llrs(cls, llrs: Array) -> "Strangers":
        return cls(float(llrs.mean()), max(float(llrs.std()), _LEAST_DEVIATION))


# Release 0.1.0 kept no such figures. These are its default preset's, on held-out training speakers.
USUAL_STRANGERS = Strangers(-6.5, 3.3)


def default_threshold(enrolled: int) -> float:
    """log 5 for one speaker. Each further one is another chance for a stranger to match."""
    return math.log(2 * enrolled + 3)


def _rivals(llrs: Array) -> Array:
    """Each test's LLRs but the best. The runner-up may be that person too, so it counts as the third."""
    if llrs.shape[1] < 3:
        return llrs[:, :0]
    rivals = np.partition(llrs, (-3, -2), axis=1)[:, :-1]
    rivals[:, -1] = rivals[:, -2]
    return rivals


def _with_crowd(llrs: Array, level: Array, deviation: Array) -> Array:
    """The rivals' level, raised to that of the closest few where they score far higher than by chance."""
    closest = np.partition(llrs, -_CROWD_RANK, axis=1)[:, -_CROWD_RANK]
    by_chance = NormalDist().inv_cdf(1 - _CROWD_RANK / llrs.shape[1])
    excess = (closest - level) / deviation - by_chance - _CROWD_ALLOWANCE
    raised: Array = level + excess.clip(0, 1) * (closest - level)
    return raised


@dataclass(frozen=True)
class Discount:
    """For each test, how far its strangers' LLRs stand above the calibration's, and how they spread."""

    strangers: Strangers
    lift: Array
    spread: Array

    def apply(self, llrs: Array) -> Array:
        """To (tests, any number). It keeps their order, and never raises one."""
        usual = self.strangers.mean
        discounted: Array = usual + (llrs - usual - self.lift[:, None]) / self.spread[:, None]
        return np.minimum(llrs, discounted)


def discount_for(
    strangers: Strangers, level: Array, deviation: Array, team_level: float = -math.inf
) -> Discount:
    """For tests whose strangers have these means and deviations."""
    lift = (level - strangers.mean).clip(0)
    if strangers.ceiling is not None:
        # What all the unit vectors share leaves that much less of their length for the voices.
        room = 1 - lift / (strangers.ceiling - strangers.mean)
        return Discount(strangers, lift, room.clip(_LEAST_SPREAD))
    spread = (deviation / strangers.deviation).clip(1)
    # Long audio shows more in the spread than in the lift.
    evidence = np.maximum(lift, team_level - strangers.mean) / strangers.deviation + 2 * (spread - 1)
    certainty = np.interp(evidence, _DOUBTFUL_LIFTS, (0, 1))
    return Discount(strangers, certainty * (lift + _MARGIN * deviation), spread)


class Team(NamedTuple):
    """How the enrolled score for each other: those with the most of a shared channel attract every test."""

    level: float
    offsets: Array  # what each adds to any test's LLR
    variance: float  # of a test's LLRs, apart from those

    @classmethod
    def from_llrs(cls, llrs: Array) -> "Team":
        """From (enrolled, enrolled). Each one's closest may be the same person, and is left out."""
        others = llrs.astype(float)
        np.fill_diagonal(others, np.nan)
        others[np.arange(len(llrs)), np.nanargmax(others, axis=1)] = np.nan
        level = float(np.nanmean(others))
        offsets = np.nanmean(others, axis=1) - level
        variance = float(np.nanvar(others - offsets - offsets[:, None]))
        return cls(level, _TEAM_SHARE * offsets, _TEAM_SHARE * variance)


def find_discount(
    llrs: Array,
    strangers: Strangers,
    decoy_llrs: Array | None = None,
    team: Team | None = None,
    matches: Array | None = None,
) -> Discount:
    """From the LLRs (tests, enrolled), and each test's decoys' mean LLR for its match, if it has decoys.

    A test's match is its best speaker, unless `matches` gives others.
    """
    rivals = _rivals(llrs - team.offsets if team else llrs)
    count, usual = rivals.shape[1], strangers.mean
    level = rivals.mean(axis=1) if count else np.full(len(llrs), usual)
    scatter = np.square(rivals - level[:, None]).sum(axis=1)
    prior, weight = (team.variance, count - 1) if team else (strangers.deviation**2, _PRIOR_RIVALS)
    deviation = np.sqrt((scatter + weight * prior) / (max(count - 1, 0) + weight)).clip(_LEAST_DEVIATION)
    if count >= _LEAST_CROWD:
        level = _with_crowd(llrs, level, deviation)
    if team:
        level = level + team.offsets[llrs.argmax(axis=1) if matches is None else matches]
    discount = discount_for(strangers, level, deviation, team.level if team else -math.inf)
    if decoy_llrs is None:
        return discount
    allowance = _DECOY_ALLOWANCE * strangers.deviation / math.sqrt(llrs.shape[1])
    shown = _DECOY_GAIN * (decoy_llrs - usual - allowance).clip(0)
    share = min(1, count / (ENOUGH_ENROLLED - 1))
    return replace(discount, lift=share * discount.lift + (1 - share) * shown)


def discounted_llrs(llrs: Array, strangers: Strangers) -> Array:
    """A system's answers for a table of calibrated LLRs (tests, enrolled), as far as a table can give them.

    Decoys, pieces and a `Team` need more than that. Lost speakers and lost tests stay lost.
    """
    is_kept = llrs > LOST_SCORE
    tests, speakers = is_kept.any(axis=1), is_kept.any(axis=0)
    kept = llrs[np.ix_(tests, speakers)].astype(float)
    result = llrs.astype(float)
    result[np.ix_(tests, speakers)] = find_discount(kept, strangers).apply(kept)
    return result


def other_voice(piece_llrs: Array, strangers: Strangers) -> float | None:
    """From the LLRs of a recording's pieces for its match: their LLR, if a good part are someone else's."""
    if len(piece_llrs) < 2:
        return None
    rising, count = np.sort(piece_llrs), math.ceil(_OTHER_VOICE_SHARE * len(piece_llrs))
    worst, best = float(rising[:count].mean()), float(rising[-count:].mean())
    is_another = rising[count - 1] < 0 and best - worst > _OTHER_VOICE_GAP * strangers.deviation
    return worst if is_another else None
