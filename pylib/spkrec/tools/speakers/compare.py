"""Say whether two recordings are of one person.

Examples:
  spkrec compare monday.m4a clip.wav
  spkrec compare --system=exp/system --json monday.m4a clip.wav

When piped, it prints `same` or `different`, a tab, and the log-likelihood ratio. Either way the exit status
is 0, so a script must read the answer. See also verify and embed.
"""

import json
import sys

from spkrec.log import say
from spkrec.system.api import System
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.system_tools import add_channel, add_optional_system, add_threshold


def configure(parser: Parser) -> None:
    parser.operand("first", "a file of one speaker, or - for standard input")
    parser.operand("second", "another")
    add_optional_system(parser)
    add_channel(parser)
    add_threshold(parser, "makes them the same")
    parser.option("json", False, "print a JSON object")


def run(args: Args) -> None:
    found = System(args.system).compare(
        args.first, args.second, channel=args.channel, threshold=args.threshold
    )
    word = "same" if found.same else "different"
    if found.reason and not args.json:
        say(f"not taken for one person, since {found.reason}")
    if args.json:
        print(json.dumps(vars(found), indent=2))
    elif sys.stdout.isatty():
        print(f"{word}: the log-likelihood ratio is {found.llr:.1f}, and `same` needs {found.threshold:.1f}")
    else:
        print(f"{word}\t{found.llr:.4f}")
