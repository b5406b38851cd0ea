"""A list of trials, as arrays."""

from dataclasses import dataclass, replace

import numpy as np

from spkrec.errors import require
from spkrec.numerics.arrays import Array, positions

# The score of a trial whose test or model was lost: it is below every real score, so a target is missed.
LOST_SCORE = -1e9
LOST_RANK = 1 << 30
MAX_TRIALS = 200_000_000


@dataclass(frozen=True)
class Trials:
    models: list[str]
    tests: list[str]
    model: Array  # per trial, an index into `models`
    test: Array
    target: Array
    labelled: bool = True  # a blind list has no targets

    @classmethod
    def all_pairs(cls, speakers: list[str], speaker_of_test: dict[str, str]) -> "Trials":
        count = len(speakers) * len(speaker_of_test)
        require(
            count <= MAX_TRIALS, f"all pairs make {count} trials, over the limit of 200 million; list trials"
        )
        truth = positions(list(speaker_of_test.values()), speakers)
        model, test = np.divmod(np.arange(count, dtype=np.int32), len(truth))
        return cls(speakers, list(speaker_of_test), model, test, truth[test] == model)

    def __len__(self) -> int:
        return len(self.target)

    def __getitem__(self, rows: slice | Array) -> "Trials":
        return replace(self, model=self.model[rows], test=self.test[rows], target=self.target[rows])

    def name(self, row: int) -> str:
        return f"{self.models[self.model[row]]} {self.tests[self.test[row]]}"

    def pair_codes(self) -> Array:
        codes: Array = self.model.astype(np.int32 if len(self.models) * len(self.tests) < 2**31 else np.int64)
        codes *= len(self.tests)
        codes += self.test
        return codes
