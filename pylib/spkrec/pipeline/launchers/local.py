"""Jobs on this machine, as many at a time as its cores allow."""

import os
import queue
import subprocess
import threading
import time
from contextlib import suppress

from spkrec.numerics.threads import core_count
from spkrec.pipeline.launchers.logs import clear_logs, closing, opening, progress_bar
from spkrec.pipeline.launchers.request import Request

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_REDRAW_SECONDS = 0.25


def _start(request: Request, job: int, threads: int) -> subprocess.Popen[bytes]:
    with open(request.log(job), "a", encoding="utf-8", errors="surrogateescape") as log:
        log.write(opening(request.command(job)))
        log.flush()
        return subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", request.command(job)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | dict.fromkeys(_THREAD_VARIABLES, str(threads)),
            close_fds=False,  # so that a job that outlives its recipe still holds the work folder's lock
        )


def run(request: Request) -> None:
    threads = request.number("num_threads", 1)
    at_once = request.number("max_jobs_run", max(1, core_count() // threads))
    clear_logs(request)
    waiting = list(reversed(request.jobs))
    running: dict[int, subprocess.Popen[bytes]] = {}
    ended: queue.SimpleQueue[tuple[int, int, float]] = queue.SimpleQueue()

    def watch(job: int, began: float) -> None:
        ended.put((job, running[job].wait(), time.monotonic() - began))

    try:
        with progress_bar(request) as redraw:
            while waiting or running:
                while waiting and len(running) < at_once:
                    job = waiting.pop()
                    running[job] = _start(request, job, threads)
                    threading.Thread(target=watch, args=(job, time.monotonic()), daemon=True).start()
                with suppress(queue.Empty):
                    job, code, seconds = ended.get(timeout=_REDRAW_SECONDS)
                    del running[job]
                    with open(request.log(job), "a") as log:
                        log.write(closing(code if code >= 0 else 128 - code, seconds))
                redraw()
    finally:
        for process in running.values():
            process.terminate()
