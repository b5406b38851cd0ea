"""Fill a recipe's options into the config files of its conf/ folder.

Example:
  spkrec resolve-configs exp/log/settings egs/ntimit/conf exp/conf

A feature's files start from those in default/, and a system's back end from the catalogue's.
"""

from spkrec.pipeline.options import read_settings
from spkrec.pipeline.paper_configs import paper_configs
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.planning import add_planning


def configure(parser: Parser) -> None:
    add_planning(parser)
    parser.operand("conf", "the recipe's folder, after any whose features and back ends it shares", "+")
    parser.operand("output", "a folder")


def run(args: Args) -> None:
    paper_configs(args.conf, read_settings(args.settings), args.base, args.output).write()
