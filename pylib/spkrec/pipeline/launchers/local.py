"""Jobs on this machine, as many at a time as its cores allow."""

import os
import queue
import re
import subprocess
import threading
import time
from contextlib import suppress

from spkrec.numerics.threads import core_count
from spkrec.pipeline.launchers.logs import clear_logs, closing, opening, progress_bar
from spkrec.pipeline.launchers.process_group import process_group
from spkrec.pipeline.launchers.request import Request

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_VISIBLE_GPUS = "CUDA_VISIBLE_DEVICES"
_REDRAW_SECONDS = 0.25


def _gpu_shares(request: Request) -> list[str]:
    """A value of CUDA_VISIBLE_DEVICES for each job that can run at once. A lone job chooses for itself."""
    if request.options.get("gpu", "0") == "0" or len(request.jobs) == 1:
        return []
    gpus, each = [], request.number("gpu", 1)
    if (visible := os.environ.get(_VISIBLE_GPUS)) is not None:
        gpus = visible.replace(",", " ").split()
    else:
        with suppress(OSError):  # with no driver, the jobs name the cause
            listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
            gpus = re.findall(r"^GPU (\d+):", listing, re.MULTILINE)
    return [",".join(gpus[first : first + each]) for first in range(0, len(gpus) - each + 1, each)]


def _start(request: Request, job: int, variables: dict[str, str], group: int) -> subprocess.Popen[bytes]:
    with open(request.log(job), "a", encoding="utf-8", errors="surrogateescape") as log:
        log.write(opening(request.command(job)))
        log.flush()
        return subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", request.command(job)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | variables,
            close_fds=False,  # so that a job holds the work folder's lock until it has ended
            process_group=group,
        )


def run(request: Request) -> None:
    threads, gpus = request.threads(), _gpu_shares(request)
    at_once = request.number("max_jobs_run", len(gpus) or max(1, core_count() // threads))
    clear_logs(request)
    waiting = list(reversed(request.jobs))
    gpus_of_running: dict[int, str] = {}
    ended: queue.SimpleQueue[tuple[int, int, float]] = queue.SimpleQueue()

    def watch(job: int, process: subprocess.Popen[bytes], began: float) -> None:
        ended.put((job, process.wait(), time.monotonic() - began))

    with process_group() as group, progress_bar(request) as redraw:
        while waiting or gpus_of_running:
            while waiting and len(gpus_of_running) < at_once:
                job, variables = waiting.pop(), dict.fromkeys(_THREAD_VARIABLES, str(threads))
                gpus_of_running[job] = min(gpus, key=list(gpus_of_running.values()).count, default="")
                if gpus:
                    variables[_VISIBLE_GPUS] = gpus_of_running[job]
                process = _start(request, job, variables, group)
                threading.Thread(target=watch, args=(job, process, time.monotonic()), daemon=True).start()
            with suppress(queue.Empty):
                job, code, seconds = ended.get(timeout=_REDRAW_SECONDS)
                del gpus_of_running[job]
                with open(request.log(job), "a") as log:
                    log.write(closing(code if code >= 0 else 128 - code, seconds))
            redraw()
