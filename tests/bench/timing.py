"""Timing for benchmarks. Run them on an otherwise idle machine, and compare only within one run."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


class Timed(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest single process
    output: str
    cpu_seconds: float


def timed(command, cwd=None, **environment):
    """Run a shell line or a list of words as a whole process, with SPKREC_KALDI's programs on PATH."""
    words = ["bash", "-o", "pipefail", "-c", command] if isinstance(command, str) else list(map(str, command))
    path = os.pathsep.join(
        [os.environ["PATH"], os.path.join(os.environ.get("SPKREC_KALDI", "/nowhere"), "bin")]
    )
    variables = os.environ | {"PATH": path} | {name: str(value) for name, value in environment.items()}
    with tempfile.TemporaryFile("w+") as log:
        began = time.perf_counter()
        process = subprocess.Popen(words, cwd=cwd, env=variables, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode:
        raise SystemExit(f"failed: {command}\n{output[-3000:]}")
    peak_mb = usage.ru_maxrss / (1024**2 if os.uname().sysname == "Darwin" else 1024)
    return Timed(seconds, peak_mb, output, usage.ru_utime + usage.ru_stime)


def best_of(repeats, function):
    """The least seconds that a call takes."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return min(times)


def print_ratio(name, peer_seconds, own_seconds):
    ratio = peer_seconds / own_seconds
    print(
        f"{name:44} peer {peer_seconds:8.2f} s   spkrec {own_seconds:7.2f} s   {ratio:6.1f}x",
        flush=True,
    )
