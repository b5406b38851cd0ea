"""Remove enrolled speakers from a trained system, and erase their data.

Example:
  spkrec remove-speaker exp/system "Ann Lee"

If any name is not enrolled, nobody is removed. See also list-speakers.
"""

from spkrec.errors import legible
from spkrec.log import say
from spkrec.system.folder import open_speakers
from spkrec.system.names import checked_name
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.system_tools import add_system


def configure(parser: Parser) -> None:
    add_system(parser)
    parser.operand("names", "as list-speakers gives them", "+")


def run(args: Args) -> None:
    names = list(map(checked_name, args.names))
    open_speakers(args.system).remove(names)
    say(f"removed {', '.join(map(legible, names))}")
