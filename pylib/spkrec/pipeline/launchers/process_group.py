"""A process group for a launcher's jobs, so that no program of their pipelines outlives it."""

import os
import select
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_SECONDS_TO_CLEAN_UP = 3.0
# The group's leader only waits for its input to end, as it does when the launcher is killed outright.
_KEEPER = ["sh", "-c", "trap '' TERM HUP; read -r _; kill -s KILL 0"]


def _signal(group: int, *numbers: int) -> None:
    for number in numbers:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)


@contextmanager
def process_group() -> Iterator[int]:
    """Start jobs in this group, with `close_fds=False`. An error or a signal ends all that they started."""
    quiet = subprocess.DEVNULL
    keeper = subprocess.Popen(_KEEPER, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0)
    # Every program of a job inherits `held`, so the pipe ends when the last of them has.
    all_ended, held = os.pipe()
    os.set_inheritable(held, True)

    def suspend(*_: object) -> None:
        """The terminal's Ctrl-Z reaches only the launcher's own group."""
        _signal(keeper.pid, signal.SIGSTOP)
        os.kill(os.getpid(), signal.SIGSTOP)
        _signal(keeper.pid, signal.SIGCONT)

    before = signal.signal(signal.SIGTSTP, suspend)
    with keeper, open(all_ended, "rb") as pipe, open(held, "wb") as own_end:
        try:
            yield keeper.pid
        except BaseException:
            own_end.close()
            _signal(keeper.pid, signal.SIGTERM, signal.SIGCONT)
            select.select([pipe], [], [], _SECONDS_TO_CLEAN_UP)
            _signal(keeper.pid, signal.SIGKILL)
            raise
        else:
            keeper.kill()
        finally:
            signal.signal(signal.SIGTSTP, before)
