"""A job's log is also its status: it ends with the exit code only if the job ran to its end."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from spkrec.errors import SpkrecError
from spkrec.log import PROGRESS, say
from spkrec.pipeline.launchers.request import Request

_TAIL_BYTES = 4096
_SHOWN_LINES = 15
_ENDED = re.compile(r"# Ended \(code (\d+)\) at [^\n]*\n\Z")
_PROGRESS = re.compile(rf"^{PROGRESS} (\d+)/(\d+)", re.MULTILINE)


def opening(command: str) -> str:
    return f"# {command}\n# Started at {time.ctime()} on {os.uname().nodename}\n"


def closing(code: int, seconds: float) -> str:
    return f"# Ended (code {code}) at {time.ctime()}, elapsed time {seconds:.2f} seconds\n"


def tail(path: str) -> str:
    try:
        with open(path, "rb") as stream:
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return stream.read().decode(errors="replace")
    except OSError:
        return ""


def exit_code(path: str) -> int | None:
    match = _ENDED.search(tail(path))
    return int(match[1]) if match else None


def clear_logs(request: Request) -> None:
    for job in request.jobs:
        os.makedirs(os.path.dirname(request.log(job)) or ".", exist_ok=True)
        if os.path.isfile(request.log(job)):
            os.remove(request.log(job))


def check_logs(request: Request) -> None:
    """Show the first failed job's log, and fail."""
    failed = [path for path in map(request.log, request.jobs) if exit_code(path) != 0]
    if failed:
        lines = [line for line in tail(failed[0]).splitlines() if not line.startswith(("# ", PROGRESS))]
        for line in lines[-_SHOWN_LINES:]:
            say(line)
        code = exit_code(failed[0])
        how = "was killed, timed out or never started" if code is None else f"ended with code {code}"
        raise SpkrecError(
            f"{len(failed)} of {len(request.jobs)} jobs failed; the first {how}: "
            f"see {os.path.abspath(failed[0])}"
        )


def _share_done(path: str) -> float:
    text = tail(path)
    done, total = ("1", "1") if _ENDED.search(text) else [("0", "1"), *_PROGRESS.findall(text)][-1]
    return min(1.0, int(done) / max(1, int(total)))


@contextmanager
def progress_bar(request: Request) -> Iterator[Callable[[], None]]:
    """Gives a function that redraws a bar from the logs' progress lines, if anyone is watching."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from tqdm import tqdm

    name, layout = os.path.basename(request.log_pattern), "  {l_bar}{bar}| {elapsed}"
    name = name.removesuffix(".log").removesuffix(f".{request.variable}")
    with tqdm(
        desc=name, total=len(request.jobs), bar_format=layout, leave=False, delay=0.3, miniters=0
    ) as bar:
        yield lambda: bar.update(sum(_share_done(request.log(job)) for job in request.jobs) - bar.n)
