"""Grid Engine."""

from spkrec.pipeline.launchers.request import Request
from spkrec.pipeline.launchers.scheduler import Scheduler, query, run_through

_CONFIG = """
command qsub -V
option mem=* -l mem_free=$0
option mem=0
option num_threads=1
option num_threads=* -pe smp $0
option time=* -l h_rt=$0
option queue=* -q $0
option gpu=0
option gpu=* -l gpu=$0
"""


def _array_options(name: str, output: str, tasks: int, at_once: int) -> list[str]:
    options = ["-terse", "-cwd", "-S", "/bin/bash", "-N", name, "-j", "y", "-o", output, "-t", f"1-{tasks}"]
    return options + (["-tc", str(at_once)] if at_once else [])


def _is_queued(number: str) -> bool:
    """A job in the error state stays listed, but will never run."""
    answer = query(["qstat"])
    states = [words[4] for words in map(str.split, answer.stdout.splitlines()) if words[:1] == [number]]
    if states and all("E" in state for state in states):
        query(["qdel", number])
        return False
    return bool(states or answer.returncode)


def _cancel(name: str, _job_id: str) -> list[str]:
    return ["qdel", name]


def run(request: Request) -> None:
    scheduler = Scheduler("Grid Engine", _CONFIG, "SGE_TASK_ID", _array_options, _is_queued, _cancel)
    run_through(scheduler, request._replace(native=request.native + request.slots))
