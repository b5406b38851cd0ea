"""Wait for sole use of a work folder.

Example:
  exec 9>>.spkrec-work && spkrec lock-work

Locks the open file, so the lock lasts exactly as long as the calling shell and its jobs, however they end.
Then it removes the half-written files of a run that was killed. Where the file system has no locks, it
only warns.
"""

import errno
import fcntl
from pathlib import Path

from spkrec.log import say
from spkrec.tools.common.options import Args, Parser

# Lustre without its flock option, NFS without its lock daemon, and some SMB and FUSE mounts.
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP, errno.EINVAL)


def configure(parser: Parser) -> None:
    parser.option("descriptor", 9, "the open file to lock")
    parser.repeatable("clean", "a folder to clear of half-written files", "DIR")


def _lock(descriptor: int) -> None:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        say("another run is using this work folder; waiting for it to end")
        fcntl.flock(descriptor, fcntl.LOCK_EX)


def run(args: Args) -> None:
    try:
        _lock(args.descriptor)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        say("warning: this file system has no locks, so start only one run at a time in this work folder")
        return  # half-written files may be a running job's
    for folder in args.clean:
        for leftover in Path(folder).rglob(".*.partial"):
            leftover.unlink(missing_ok=True)
