"""The launcher contract: `LAUNCHER [options] [JOB=1:N] LOG COMMAND...`."""

import re
import shlex
from typing import NamedTuple

from spkrec.errors import SpkrecError, require
from spkrec.io.shards import MAX_JOBS

_OPERATORS = ("|", "||", "&&", ";", "<", ">", ">>", "2>", "2>>", "2>&1", ">&2")
# The schedulers' options that take no value.
_SWITCHES = ("-V", "-cwd", "-hard", "-soft", "-notify")
_RANGE = re.compile(r"([A-Za-z_]\w*)=([0-9]{1,99})(?::([0-9]{1,99}))?")


def _quoted(word: str) -> str:
    """For bash, on one line: a log's first line is a command that can be pasted."""
    return shlex.quote(word).replace("\n", "'$'\\n''").replace("\r", "'$'\\r''")


class Request(NamedTuple):
    options: dict[str, str]  # names have underscores, as in scheduler configs
    variable: str  # empty for a single job
    jobs: range
    log_pattern: str
    words: list[str]
    native: list[str]  # the scheduler's own options, such as `-q all.q`
    slots: list[str]  # Grid Engine's `-pe smp 4`

    def number(self, option: str, default: int) -> int:
        value = self.options.get(option, str(default))
        require(
            re.fullmatch("0*[1-9][0-9]{0,8}", value),
            f"--{option.replace('_', '-')} needs a count, not '{value}'",
        )
        return int(value)

    def threads(self) -> int:
        """Of a range of slots, such as `2-4`, only the least is certain."""
        least = re.match("[1-9][0-9]{0,8}", self.slots[-1]) if self.slots else None
        return self.number("num_threads", int(least[0]) if least else 1)

    def _for_job(self, text: str, job: int) -> str:
        return re.sub(rf"\b{self.variable}\b", str(job), text) if self.variable else text

    def log(self, job: int) -> str:
        return self._for_job(self.log_pattern, job)

    def command(self, job: int) -> str:
        return " ".join(
            word if word in _OPERATORS else _quoted(self._for_job(word, job)) for word in self.words
        )


def _take(rest: list[str], count: int) -> list[str]:
    """An option and its values, off the front."""
    require(len(rest) > count, f"{rest[0]} needs a value")
    return [rest.pop(0) for _ in range(1 + count)]


def _parse_range(word: str) -> tuple[str, range]:
    if not (match := _RANGE.fullmatch(word)):
        raise SpkrecError(f"{word}: a range of jobs is written as JOB=1:8")
    jobs = range(int(match[2]), int(match[3] or match[2]) + 1)
    is_valid = 1 <= jobs.start < jobs.stop <= jobs.start + MAX_JOBS
    require(is_valid, f"{word}: a range counts up from at least 1, over at most {MAX_JOBS} jobs")
    return match[1], jobs


def parse_request(words: list[str]) -> Request:
    options: dict[str, str] = {}
    native, slots, ranges, rest = [], [], [], list(words)
    while rest:
        if rest[0].startswith("--"):
            name, value = rest.pop(0).split("=", 1) if "=" in rest[0] else _take(rest, 1)
            options[name[2:].replace("-", "_")] = value
        elif rest[0] == "-tc":
            options["max_jobs_run"] = _take(rest, 1)[1]
        elif rest[0] == "-pe":
            slots = _take(rest, 2)
        elif rest[0] == "-sync":
            _take(rest, 1)  # a launcher always waits
        elif rest[0].startswith("-"):
            native += _take(rest, 0 if rest[0] in _SWITCHES else 1)
        elif _RANGE.fullmatch(rest[0]) or re.fullmatch(r"\w+=\w*:\w*", rest[0]):
            ranges.append(rest.pop(0))
        else:
            break
    require(len(ranges) < 2, f"{' and '.join(ranges)}: give one range of jobs; --cmd and cmd.sh take none")
    variable, jobs = _parse_range(ranges[0]) if ranges else ("", range(1, 2))
    require(len(rest) > 1, "usage: LAUNCHER [--option value] [JOB=1:N] LOG COMMAND...")
    require(not re.fullmatch(r"\w+=\d+:\d+", rest[1]), f"{rest[1]}: a range goes before the log, {rest[0]}")
    request = Request(options, variable, jobs, rest[0], rest[1:], native, slots)
    require(len(jobs) == 1 or request.log(1) != request.log(2), f"the log's name needs the word {variable}")
    return request
