"""Slurm."""

import os

from spkrec.pipeline.launchers.request import Request
from spkrec.pipeline.launchers.scheduler import Scheduler, query, run_through

_CONFIG = """
command sbatch --ntasks=1
option mem=* --mem=$0
option num_threads=* --cpus-per-task=$0
option time=* --time=$0
option partition=* --partition=$0
option account=* --account=$0
option gpu=0
option gpu=* --gres=gpu:$0
"""


def _array_options(name: str, output: str, tasks: int, at_once: int) -> list[str]:
    array = f"--array=1-{tasks}" + (f"%{at_once}" if at_once else "")
    return [
        "--parsable",
        f"--job-name={name}",
        f"--output={output.replace('%', '%%')}",
        "--open-mode=append",
        array,
    ]


def _is_queued(number: str) -> bool:
    """A controller that does not answer has not lost the job."""
    answer = query(["squeue", "--noheader", "--format=%i", f"--jobs={number}"])
    return "Invalid job id" not in answer.stderr if answer.returncode else bool(answer.stdout.strip())


def _cancel(name: str) -> list[str]:
    return ["scancel", f"--user={os.getuid()}", f"--name={name}"]


def run(request: Request) -> None:
    run_through(
        Scheduler("Slurm", _CONFIG, "SLURM_ARRAY_TASK_ID", _array_options, _is_queued, _cancel), request
    )
