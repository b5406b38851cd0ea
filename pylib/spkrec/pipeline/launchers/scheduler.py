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
from spkrec.pipeline.launchers.logs import clear_logs, exit_code, progress_bar, tail
from spkrec.pipeline.launchers.request import Request
from spkrec.pipeline.launchers.scheduler_config import submission_words

_LONGEST_PAUSE = 5.0
_SECONDS_BETWEEN_QUERIES = (2.0, 30.0)
# A shared file system can show a log's end some time after the job has left the queue.
_GRACE_SECONDS = 15.0
_CANCEL_SECONDS = 120.0


class Scheduler(NamedTuple):
    name: str
    default_config: str
    task_variable: str
    # From the job's name, its output file, its tasks and the most to run at once (0 for any number).
    array_options: Callable[[str, str, int, int], list[str]]
    is_queued: Callable[[str], bool]
    cancel: Callable[[str], list[str]]  # the command, from the job's name


def query(words: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
    except FileNotFoundError:
        raise SpkrecError(f"{words[0]} is not on PATH; is this a machine that can submit jobs?") from None


def _task_script(scheduler: Scheduler, request: Request) -> str:
    """Tasks count from 1 whatever the range, since schedulers limit the highest index."""
    words = [sys.executable, "-m", "spkrec", "run-jobs", "local", "--"]
    words += ["--num-threads", str(request.number("num_threads", 1))]
    job = (
        f"{request.variable}=$(({scheduler.task_variable} + {request.jobs.start - 1})) "
        if request.variable
        else ""
    )
    return (
        f"#!/bin/bash\ncd {shlex.quote(os.getcwd())} || exit\n"
        f"export PATH={shlex.quote(os.environ['PATH'])} PYTHONUTF8=1\n"
        f"{shlex.join(words)} {job}{shlex.join([request.log_pattern, *request.words])} || exit 1\n"
    )


def _submit(scheduler: Scheduler, request: Request, stem: str, name: str) -> str:
    options = {key: value for key, value in request.options.items() if key not in ("config", "max_jobs_run")}
    config = request.options.get("config")
    lines = read_lines(config) if config else enumerate(scheduler.default_config.splitlines(), 1)
    words = submission_words(lines, config or f"the built-in {scheduler.name} config", options)
    at_once = request.number("max_jobs_run", 1) if "max_jobs_run" in request.options else 0
    with open(f"{stem}.sh", "w", encoding="utf-8", errors="surrogateescape") as script:
        script.write(_task_script(scheduler, request))
    open(f"{stem}.out", "w").close()
    done = query(
        words + scheduler.array_options(name, f"{stem}.out", len(request.jobs), at_once) + [f"{stem}.sh"]
    )
    number = re.search(r"^\d+", done.stdout, re.MULTILINE)
    if done.returncode or not number:
        raise SpkrecError(f"{words[0]} refused the job: {(done.stderr or done.stdout).strip()}")
    return number[0]


def _wait(scheduler: Scheduler, request: Request, number: str, output: str) -> bool:
    """Until every log has its end, or the job has left the queue. Tells whether it was the former."""
    began = asked = time.monotonic()
    deadline, unfinished = float("inf"), list(request.jobs)
    least, most = _SECONDS_BETWEEN_QUERIES
    with progress_bar(request) as redraw:
        while unfinished and (now := time.monotonic()) < deadline:
            time.sleep(min(_LONGEST_PAUSE, 0.05 + (now - began) / 50))
            if deadline == float("inf") and now - asked > min(most, least + (now - began) / 10):
                asked = now
                if not scheduler.is_queued(number):
                    # If the scheduler left word of what happened, no late log is worth a long wait.
                    deadline = now + (1 if tail(output) else _GRACE_SECONDS)
            os.listdir(os.path.dirname(request.log(unfinished[0])) or ".")  # makes NFS look again
            unfinished = [job for job in unfinished if exit_code(request.log(job)) is None]
            redraw()
    return not unfinished


def _end_leftover(scheduler: Scheduler, name: str, marker: str) -> None:
    """A launcher that was killed left its job running, and that job's log would pass for the new one's."""
    if number := tail(marker):
        query(scheduler.cancel(name))
        deadline = time.monotonic() + _CANCEL_SECONDS
        while scheduler.is_queued(number) and time.monotonic() < deadline:
            time.sleep(0.5)


def run_through(scheduler: Scheduler, request: Request) -> None:
    folder, log = os.path.split(request.log(request.jobs.start))
    os.makedirs(os.path.join(folder, "q"), exist_ok=True)
    stem = os.path.join(folder, "q", log.removesuffix(".log"))
    name = re.sub(r"[^\w.-]", "_", os.path.basename(stem), flags=re.ASCII)
    name = f"spkrec.{name}.{zlib.crc32(os.fsencode(os.path.abspath(stem))):08x}"
    marker = Path(f"{stem}.queued")
    _end_leftover(scheduler, name, str(marker))
    clear_logs(request)
    marker.write_text("0")
    try:
        marker.write_text(number := _submit(scheduler, request, stem, name))
        ended = _wait(scheduler, request, number, f"{stem}.out")
    except BaseException:
        with suppress(SpkrecError):
            query(scheduler.cancel(name))
        raise
    marker.unlink()
    if not ended:
        print(tail(f"{stem}.out"), end="", file=sys.stderr)
