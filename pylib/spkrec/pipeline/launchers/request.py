"""The launcher contract: `LAUNCHER [options] [JOB=1:N] LOG COMMAND...`."""

import re
import shlex
from typing import NamedTuple

from spkrec.errors import require
from spkrec.io.shards import MAX_JOBS

_OPERATORS = ("|", "||", "&&", ";", "<", ">", ">>", "2>", "2>>", "2>&1", ">&2")
_RANGE = re.compile(r"([A-Za-z_]\w*)=([0-9]{1,99})(?::([0-9]{1,99}))?")


class Request(NamedTuple):
    options: dict[str, str]  # names have underscores, as in scheduler configs
    variable: str  # empty for a single job
    jobs: range
    log_pattern: str
    words: list[str]

    def number(self, option: str, default: int) -> int:
        value = self.options.get(option, str(default))
        require(
            re.fullmatch("0*[1-9][0-9]{0,8}", value),
            f"--{option.replace('_', '-')} needs a count, not '{value}'",
        )
        return int(value)

    def _for_job(self, text: str, job: int) -> str:
        return re.sub(rf"\b{self.variable}\b", str(job), text) if self.variable else text

    def log(self, job: int) -> str:
        return self._for_job(self.log_pattern, job)

    def command(self, job: int) -> str:
        return " ".join(
            word if word in _OPERATORS else shlex.quote(self._for_job(word, job)) for word in self.words
        )


def parse_request(words: list[str]) -> Request:
    options, variable, jobs = {}, "", range(1, 2)
    rest = list(words)
    while rest:
        if rest[0].startswith("--"):
            name, equals, value = rest.pop(0)[2:].partition("=")
            require(equals or rest, f"--{name} needs a value")
            options[name.replace("-", "_")] = value if equals else rest.pop(0)
        elif not variable and (match := _RANGE.fullmatch(rest[0])):
            variable, jobs = match[1], range(int(match[2]), int(match[3] or match[2]) + 1)
            is_valid = 1 <= jobs.start < jobs.stop <= jobs.start + MAX_JOBS
            require(
                is_valid, f"{rest.pop(0)}: a range counts up from at least 1, over at most {MAX_JOBS} jobs"
            )
        else:
            break
    require(len(rest) > 1 and rest[0][:1] != "-", "usage: LAUNCHER [--option value] [JOB=1:N] LOG COMMAND...")
    request = Request(options, variable, jobs, rest[0], rest[1:])
    require(len(jobs) == 1 or request.log(1) != request.log(2), f"the log's name needs the word {variable}")
    return request
