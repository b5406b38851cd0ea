"""Wait for sole use of a work folder.

Example:
  exec 9>>.spkrec-work && spkrec lock-work

Locks the open file, so the lock lasts exactly as long as the calling shell and its jobs, however they end.
Then it removes the half-written files of a run that was killed.
"""

import fcntl
from pathlib import Path

from spkrec.log import say
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.option("descriptor", 9, "the open file to lock")
    parser.repeatable("clean", "a folder to clear of half-written files", "DIR")


def run(args: Args) -> None:
    try:
        fcntl.flock(args.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        say("another run is using this work folder; waiting for it to end")
        fcntl.flock(args.descriptor, fcntl.LOCK_EX)
    for folder in args.clean:
        for leftover in Path(folder).rglob(".*.partial"):
            leftover.unlink(missing_ok=True)
