"""Join jobs' text files.

Example:
  spkrec concatenate stats.1.scp stats.2.scp stats.scp

Unlike cat, it writes its output whole or not at all.
"""

from spkrec.io.files import concatenate
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("inputs", "files", "+")
    parser.operand("output", "a file")


def run(args: Args) -> None:
    concatenate(args.inputs, args.output)
