"""Array jobs through a scheduler. On its node, each task is run by the local launcher."""

import os
import re
import shlex
import subprocess
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from spkrec.errors import SpkrecError
from spkrec.io.text import read_lines
from spkrec.log import say
from spkrec.pipeline.launchers.logs import clear_logs, exit_code, progress_bar, tail
from spkrec.pipeline.launchers.request import Request
from spkrec.pipeline.launchers.scheduler_config import parse_config

_LONGEST_PAUSE = 5.0
_SECONDS_BETWEEN_QUERIES = (2.0, 30.0)
# NFS can show a log's end over a minute after the job has left the queue. Kaldi waits about as long.
_GRACE_SECONDS = 80.0
_CANCEL_SECONDS = 120.0
# Seconds before each new try at a refused submission. Only a busy scheduler gets them all.
_BACK_OFF = (1, 2, 4, 8, 15, 30, 60, 120, 120, 120, 120)
_TRIES_UNLESS_BUSY = 3
_BUSY = re.compile(
    r"(?i)temporar|timed out|timeout|try again|unable to contact|MaxSubmit|gdi|qmaster|jobs are allowed"
)
_ARRAY_TOO_LARGE = re.compile(r"(?i)invalid job array|array job with more than|MaxSubmit")
# What a scheduler or a shell leaves in a job's output when it will write no log. Sites add other text there.
_LAST_WORDS = re.compile(r"\bCANCELLED\b|\bKilled\b|oom.kill|No such file|spkrec run-jobs: error")
# These would filter what squeue shows, and what scancel ends.
_FILTERS = ("SQUEUE_", "SCANCEL_")
# A config may tell the scheduler to pass on PATH alone.
_INHERITED = ("PATH", "PYTHON", "SPKREC_")
_NOT_FOUND = 127


class Scheduler(NamedTuple):
    """A job's `id` is its number, and after a semicolon its cluster if the scheduler named one."""

    name: str
    default_config: str
    task_variable: str
    # From the job's name, its output file, its tasks and the most to run at once (0 for any number).
    array_options: Callable[[str, str, int, int], list[str]]
    is_queued: Callable[[str], bool]  # from its id
    cancel: Callable[[str, str], list[str]]  # the command, from its name and its id


def _missing(program: str) -> SpkrecError:
    return SpkrecError(f"{program} is not on PATH; is this a machine that can submit jobs?")


def query(words: list[str]) -> subprocess.CompletedProcess[str]:
    variables = {name: value for name, value in os.environ.items() if not name.startswith(_FILTERS)}
    try:
        return subprocess.run(
            words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", env=variables
        )
    except FileNotFoundError:
        raise _missing(words[0]) from None


def _task_script(scheduler: Scheduler, request: Request) -> str:
    """Tasks count from 1 whatever the range, since schedulers limit the highest index."""
    words = [sys.executable, "-m", "spkrec", "run-jobs", "local", "--"]
    words += ["--num-threads", str(request.threads())]
    job = (
        f"{request.variable}=$(({scheduler.task_variable} + {request.jobs.start - 1})) "
        if request.variable
        else ""
    )
    inherited = [f"{name}={value}" for name, value in os.environ.items() if name.startswith(_INHERITED)]
    return (
        f"#!/bin/bash\ncd {shlex.quote(os.getcwd())} || exit\n"
        f"export {shlex.join(inherited)} PYTHONUTF8=1\n"
        f"{shlex.join(words)} {job}{shlex.join([request.log_pattern, *request.words])} || exit 1\n"
    )


class _Arrays:
    """One request's array jobs, a single one unless the scheduler finds that too large."""

    def __init__(self, scheduler: Scheduler, request: Request) -> None:
        path = request.options.get("config")
        lines = read_lines(path) if path else enumerate(scheduler.default_config.splitlines(), 1)
        config = parse_config(lines, path or f"the built-in {scheduler.name} config")
        self._command = f"{config.submission(request.options)} {shlex.join(request.native)}"
        self._scheduler, self._request = (
            scheduler,
            request._replace(options=config.defaults | request.options),
        )
        folder, log = os.path.split(request.log(request.jobs.start))
        os.makedirs(os.path.join(folder, "q"), exist_ok=True)
        stem = os.path.join(folder, "q", log.removesuffix(".log"))
        name = re.sub(r"[^\w.-]", "_", os.path.basename(stem), flags=re.ASCII)
        self._name = f"spkrec.{name}.{zlib.crc32(os.fsencode(os.path.abspath(stem))):08x}"
        self._script, self._output, self._marker = Path(f"{stem}.sh"), f"{stem}.out", Path(f"{stem}.queued")

    def _cancel(self) -> None:
        query(self._scheduler.cancel(self._name, tail(str(self._marker))))

    def _end_leftover(self) -> None:
        """A killed launcher left its job running, and that job's log would pass for the new one's."""
        if job_id := tail(str(self._marker)):
            self._cancel()
            deadline = time.monotonic() + _CANCEL_SECONDS
            while job_id != "0" and self._scheduler.is_queued(job_id) and time.monotonic() < deadline:
                time.sleep(0.5)

    def _try_to_submit(self, jobs: range) -> subprocess.CompletedProcess[str]:
        request = self._request._replace(jobs=jobs)
        at_once = request.number("max_jobs_run", 1) if "max_jobs_run" in request.options else 0
        self._script.write_text(_task_script(self._scheduler, request), "utf-8", "surrogateescape")
        Path(self._output).write_text("")
        words = self._scheduler.array_options(self._name, self._output, len(jobs), at_once)
        return query(["bash", "-c", f"{self._command} {shlex.join([*words, str(self._script)])}"])

    def _submit(self, jobs: range) -> tuple[str, range]:
        """As many of the jobs as the scheduler takes in one array, with that array's id."""
        program, tries = self._command.split()[0], 0
        while True:
            done = self._try_to_submit(jobs)
            if not done.returncode and (ids := re.findall(r"(?m)^\d+(?:;\S+)?(?=[.\s]|$)", done.stdout)):
                return ids[-1], jobs
            if done.returncode == _NOT_FOUND:
                raise _missing(program)
            reason = " ".join((done.stderr or done.stdout).split())
            if len(jobs) > 1 and _ARRAY_TOO_LARGE.search(reason):
                jobs = jobs[: (len(jobs) + 1) // 2]
                continue
            if not done.returncode or tries >= (
                len(_BACK_OFF) if _BUSY.search(reason) else _TRIES_UNLESS_BUSY
            ):
                raise SpkrecError(f"{program} refused the job: {reason}")
            say(f"{program} refused the job, so it is tried again in {_BACK_OFF[tries]} s: {reason}")
            time.sleep(_BACK_OFF[tries])
            tries += 1
            with suppress(SpkrecError):
                self._cancel()  # a submission that timed out may have arrived all the same

    def _wait(self, job_id: str, jobs: range, redraw: Callable[[], None]) -> None:
        """Until every log has its end, or the job has left the queue."""
        began = asked = time.monotonic()
        deadline, unfinished, log = float("inf"), list(jobs), self._request.log
        least, most = _SECONDS_BETWEEN_QUERIES
        while unfinished and (now := time.monotonic()) < deadline:
            time.sleep(min(_LONGEST_PAUSE, 0.05 + (now - began) / 50))
            if deadline == float("inf") and now - asked > min(most, least + (now - began) / 10):
                asked = now
                if not self._scheduler.is_queued(job_id):
                    deadline = now + (1 if _LAST_WORDS.search(tail(self._output)) else _GRACE_SECONDS)
            os.listdir(os.path.dirname(log(unfinished[0])) or ".")  # makes NFS look again
            unfinished = [job for job in unfinished if exit_code(log(job)) is None]
            redraw()
        if unfinished:
            print(tail(self._output), end="", file=sys.stderr)

    def run(self) -> None:
        """Arrays take turns, so that --max-jobs-run and a limit on queued jobs hold across them."""
        self._end_leftover()
        clear_logs(self._request)
        waiting = self._request.jobs
        self._marker.write_text("0")
        try:
            with progress_bar(self._request) as redraw:
                while waiting:
                    job_id, jobs = self._submit(waiting)
                    self._marker.write_text(job_id)
                    self._wait(job_id, jobs, redraw)
                    waiting = waiting[len(jobs) :]
        except BaseException:
            with suppress(SpkrecError):
                self._cancel()
            raise
        self._marker.unlink()


def run_through(scheduler: Scheduler, request: Request) -> None:
    _Arrays(scheduler, request).run()
