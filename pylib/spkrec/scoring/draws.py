"""Identification among a few speakers at a time, over seeded draws that every system shares."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spkrec.errors import require
from spkrec.numerics.arrays import Array
from spkrec.settings import Settings, setting


@dataclass(frozen=True)
class DrawSettings(Settings):
    ways: int = setting(10, "speakers in a draw, if there are that many", low=2, high=1000)
    draws: int = setting(500, "how many draws", low=1, high=100_000)
    seed: int = setting(0, "the same seed gives the same draws", low=0)


class Draws(NamedTuple):
    """A trial for each test of each speaker in each draw."""

    test: Array  # (trials,)
    rivals: Array  # (trials, ways − 1): the draw's other speakers

    def margins(self, scores: Array, truth: Array) -> Array:
        """From scores (..., tests, speakers): the true speaker's leads (..., trials, ways − 1)."""
        tests = self.test[:, None]
        margins: Array = scores[..., tests, truth[tests]] - scores[..., tests, self.rivals]
        return margins

    def errors_and_attempts(self, scores: Array, truth: Array) -> tuple[Array, Array]:
        """Per test. A tie for first place is an error."""
        wrong = self.margins(scores, truth).min(axis=1) <= 0
        return np.bincount(self.test[wrong], None, len(truth)), np.bincount(self.test, None, len(truth))


def draw_trials(truth: Array, speakers: int, settings: DrawSettings) -> Draws:
    """`truth` holds each test's speaker."""
    require(speakers > 1, "identification needs at least two enrolled speakers")
    random, ways = np.random.default_rng(settings.seed), min(settings.ways, speakers)
    tests, rivals = [], []
    for _ in range(settings.draws):
        drawn = random.choice(speakers, ways, replace=False)
        is_own = truth[:, None] == drawn
        tests.append(np.flatnonzero(is_own.any(axis=1)))
        rivals.append(drawn[np.nonzero(~is_own[tests[-1]])[1]].reshape(-1, ways - 1))
    require(sum(map(len, tests)), "no draw holds a speaker who has a test")
    return Draws(np.concatenate(tests), np.concatenate(rivals))
