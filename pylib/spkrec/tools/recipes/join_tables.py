"""Join jobs' scripts or score files, with their lost utterances.

Example:
  spkrec join-tables stats.1.scp stats.2.scp stats.scp

Unlike cat, it writes its output whole or not at all.
"""

from spkrec.io.files import concatenate
from spkrec.io.provenance import read_lost, write_lost
from spkrec.io.text import read_keys
from spkrec.tools.common.losses import account_for_losses, add_losses
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("inputs", "text files", "+")
    parser.operand("output", "a file")
    add_losses(parser)


def run(args: Args) -> None:
    lost = {key: cause for name in args.inputs for key, cause in read_lost(name).items()}
    if args.lost:
        account_for_losses(args, lost, len(read_keys(args.inputs)))
    write_lost(args.output, lost)
    concatenate(args.inputs, args.output)
