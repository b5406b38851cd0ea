"""Print the ranges of an array's jobs that must run, such as 1:2 5:5, and say why.

Example:
  spkrec check-jobs exp/feats 4 exp/log/feats.JOB.done -- compute-mfcc --shard=JOB/4 scp:wav.scp ark:JOB.ark

`spkrec --record=FILE TOOL ...` writes the records that this reads.
"""

import os
import re
from itertools import groupby

from spkrec.io import records
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("name", "what the jobs make, for the message")
    parser.operand("jobs", "how many")
    parser.operand("record", "each job's record; without JOB in it, JOB in the command is left as it is")
    parser.rest("TOOL ARGUMENTS...")


def run(args: Args) -> None:
    is_array, reasons = args.record.endswith("JOB.done"), {}
    for job in range(1, int(args.jobs) + 1):
        record, *command = (
            re.sub(r"\bJOB\b", str(job), word) if is_array else word for word in (args.record, *args.rest)
        )
        if reason := records.why_stale(record, command):
            reasons[job] = reason if os.path.exists(record) else ""
    if reason := next(filter(None, reasons.values()), None):
        say(f"  {args.name}: redoing, because {reason}")
    for _, consecutive in groupby(enumerate(reasons), lambda pair: pair[1] - pair[0]):
        jobs = [job for _, job in consecutive]
        print(f"{jobs[0]}:{jobs[-1]}")
