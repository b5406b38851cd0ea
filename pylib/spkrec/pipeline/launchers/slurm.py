"""Slurm."""

import os

from spkrec.pipeline.launchers.request import Request
from spkrec.pipeline.launchers.scheduler import Scheduler, query, run_through

_CONFIG = """
command sbatch --ntasks=1
option mem=* --mem=$0
option mem=0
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


def _cluster_option(job_id: str) -> list[str]:
    return [f"--clusters={cluster}" for cluster in job_id.split(";")[1:]]


def _is_queued(job_id: str) -> bool:
    """A controller that does not answer has not lost the job."""
    number = job_id.partition(";")[0]
    answer = query(["squeue", *_cluster_option(job_id), "--noheader", "--format=%i", f"--jobs={number}"])
    if answer.returncode:
        return "Invalid job id" not in answer.stderr
    return any(line.strip() and not line.startswith("CLUSTER:") for line in answer.stdout.splitlines())


def _cancel(name: str, job_id: str) -> list[str]:
    return ["scancel", *_cluster_option(job_id), f"--user={os.getuid()}", f"--name={name}"]


def run(request: Request) -> None:
    if request.slots:  # Slurm has no -pe
        request = request._replace(options=request.options | {"num_threads": str(request.threads())})
    run_through(
        Scheduler("Slurm", _CONFIG, "SLURM_ARRAY_TASK_ID", _array_options, _is_queued, _cancel), request
    )
