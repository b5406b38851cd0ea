"""One job's share of a list."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from spkrec.errors import require

MAX_JOBS = 100_000

Item = TypeVar("Item")


class Shard(NamedTuple):
    job: int = 1
    jobs: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        job, _, jobs = text.partition("/")
        valid = job.isdecimal() and jobs.isdecimal() and 1 <= int(job) <= int(jobs) <= MAX_JOBS
        require(valid, f"--shard={text}: write J/N, with J from 1 to N, and N at most {MAX_JOBS}")
        return cls(int(job), int(jobs))

    def take(self, items: Sequence[Item], weights: Sequence[float] | None = None) -> Sequence[Item]:
        """Consecutive items with about 1/N of the weight. No share is empty while there are N items."""
        if self.jobs == 1:
            return items
        weights = weights or [1.0] * len(items)
        remaining, end = sum(weights), 0
        for jobs_left in range(self.jobs, self.jobs - self.job, -1):
            start, taken, fair = end, 0.0, remaining / jobs_left
            while end < len(items) and (
                end == start
                or jobs_left == 1
                or (len(items) - end >= jobs_left and taken + weights[end] / 2 <= fair)
            ):
                taken += weights[end]
                end += 1
            remaining -= taken
        return items[start:end]


WHOLE = Shard()
