"""Run a command as jobs; utils/run_local and its kin call this.

Example:
  run_local --max-jobs-run 4 JOB=1:8 copy.JOB.log spkrec copy-table --shard=JOB/8 scp:a.scp ark:b.JOB.ark

Options, on either side of the range: --num-threads N, --max-jobs-run N, --mem SIZE, --gpu N, --config FILE.
Options with one dash, such as -l, -q, -tc and -pe, go to the scheduler.
The word JOB is replaced in the log's name and the command. Words reach the command as they are, but for a
bare shell operator: \\| makes a pipeline, and a failure anywhere in it fails the job.
"""

import signal
import sys
from importlib import import_module

from spkrec.errors import require
from spkrec.pipeline.launchers.logs import check_logs
from spkrec.pipeline.launchers.request import parse_request
from spkrec.tools.common.options import Args, Parser

_PLACES = ("local", "slurm", "sge")


def configure(parser: Parser) -> None:
    parser.operand("place", ", ".join(_PLACES))
    parser.rest("[options] [JOB=1:N] LOG COMMAND...")


def run(args: Args) -> None:
    require(args.place in _PLACES, f"'{args.place}' is not one of {', '.join(_PLACES)}")
    request = parse_request(args.rest)
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # but not under nohup
        signal.signal(signal.SIGHUP, lambda number, _: sys.exit(128 + number))
    import_module(f"spkrec.pipeline.launchers.{args.place}").run(request)
    check_logs(request)
