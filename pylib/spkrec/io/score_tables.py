"""Tables from `score-speakers`: for each test, a vector of scores over the sorted enrolled speakers."""

from collections.abc import Iterator

import numpy as np

from spkrec.errors import require
from spkrec.io.tables import Table
from spkrec.io.text import read_map
from spkrec.io.vectors import check_accounted_for, stack_vectors
from spkrec.numerics.arrays import Array
from spkrec.numerics.threads import batched
from spkrec.scoring.trials import LOST_SCORE

_BLOCK_SCORES = 1 << 20


class ClosedSet:
    """The enrolled speakers, and the tests that belong to one of them."""

    def __init__(self, enroll_utt2spk: str, test_utt2spk: str) -> None:
        self.speakers = sorted(set(read_map(enroll_utt2spk, 1).values()))
        column = {name: index for index, name in enumerate(self.speakers)}
        speaker_of = read_map(test_utt2spk, 1)
        self.tests = sorted(key for key, name in speaker_of.items() if name in column)
        self.truth: Array = np.array([column[speaker_of[key]] for key in self.tests], np.intp)
        self.strangers = len(speaker_of) - len(self.tests)

    def blocks(self, rspecifier: str, lost: set[str]) -> Iterator[tuple[Array, Array]]:
        """Indices into `tests`, with their scores. Only a lost test may be absent."""
        table, found = Table(rspecifier), []
        row = {key: index for index, key in enumerate(self.tests)}
        entries = (entry for entry in table if entry[0] in row)
        for batch in batched(entries, _BLOCK_SCORES, lambda entry: entry[1].size):
            keys, scores = stack_vectors(batch, table.name)
            require(
                scores.shape[1] == len(self.speakers),
                f"{table.name}: key {keys[0]} has {scores.shape[1]} scores, not {len(self.speakers)}",
            )
            found += keys
            yield np.array([row[key] for key in keys]), scores
        check_accounted_for(self.tests, found, lost | table.lost.keys(), table.name)

    def matrix(self, rspecifier: str, lost: set[str]) -> Array:
        """(tests, speakers), with the lost score all along a lost test's row."""
        matrix = np.full((len(self.tests), len(self.speakers)), LOST_SCORE, np.float32)
        for rows, scores in self.blocks(rspecifier, lost):
            matrix[rows] = scores
        return matrix
