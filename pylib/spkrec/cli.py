"""`spkrec TOOL ...`: finds the tool, and turns users' errors into one line."""

import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from spkrec import __version__
from spkrec.errors import SpkrecError, describe
from spkrec.io import records
from spkrec.log import say
from spkrec.tools import HEADINGS, TOOLS, module_name, purposes

if TYPE_CHECKING:
    from spkrec.tools.common.options import Parser

_OPENING = "usage: spkrec TOOL [options] INPUTS... OUTPUTS..."
_EVERYDAY = ("speakers", "start")
_CLOSING = """
To train on your own recordings, run egs/custom/run.sh --corpus DIR.
spkrec TOOL --help explains a tool, and spkrec --help-all lists them all."""


def _usage(*, in_full: bool = False) -> str:
    lines = [_OPENING]
    for group in HEADINGS if in_full else _EVERYDAY:
        tools = purposes(group)
        width = max(map(len, TOOLS if in_full else tools))
        lines += ["", f"{HEADINGS[group]}:", *(f"  {name:{width}}  {text}" for name, text in tools.items())]
    return "\n".join(lines if in_full else [*lines, _CLOSING])


def load_tool(name: str) -> tuple[ModuleType, "Parser"]:
    from spkrec.tools.common.options import Parser

    tool = import_module(module_name(name))
    parser = Parser(name, tool.__doc__ or "")
    tool.configure(parser)
    return tool, parser


def _run_tool(name: str, words: list[str]) -> None:
    from spkrec.io.overwriting import guarding_inputs
    from spkrec.limits import naming_flags

    tool, parser = load_tool(name)
    with guarding_inputs(), naming_flags():
        tool.run(parser.parse(words))


def _run_and_record(record: str, command: list[str]) -> None:
    from spkrec.io.files import save_record

    records.start_noting(command)
    with suppress(FileNotFoundError):
        os.remove(record)
    _run_tool(command[0], command[1:])
    save_record(record)
    records.list_outputs(record)


def run(words: list[str]) -> int:
    """Run one command line and return its exit status."""
    record = ""
    if words and words[0].startswith("--record="):
        record, words = words[0].removeprefix("--record="), words[1:]
    name = words[0] if words else ""
    if name in ("--help", "-h", "--help-all", "--version"):
        print(f"spkrec {__version__}" if name == "--version" else _usage(in_full=name == "--help-all"))
        return 0
    if name not in TOOLS:
        from difflib import get_close_matches

        hint = "".join(f" Did you mean {match}?" for match in get_close_matches(name, TOOLS, 1))
        say(f"spkrec: there is no tool '{name}'.{hint} spkrec --help-all lists them." if name else _usage())
        return 2
    try:
        if record:
            _run_and_record(record, words)
        else:
            _run_tool(name, words[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (SpkrecError, OSError) as error:
        say(f"spkrec {name}: error: {describe(error)}")
        return 1
    except UnicodeEncodeError as error:
        advice = "rename it in UTF-8" if error.encoding == "utf-8" else "set PYTHONUTF8=1"
        say(f"spkrec {name}: error: {error.object[:200]!a} is not {error.encoding} text; {advice}")
        return 1
    except MemoryError:
        say(f"spkrec {name}: error: out of memory; grant the job more, or choose smaller sizes")
        return 1
    except RuntimeError as error:
        from spkrec.numerics.devices import describe_device_failure

        if not (fault := describe_device_failure(error)):
            raise
        say(f"spkrec {name}: error: {fault}")
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


def main() -> None:
    # Idle BLAS threads would otherwise spin on the cores that our own threads need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    status = run(sys.argv[1:])
    gc.freeze()  # spares a last collection over every imported module
    sys.exit(status)
