"""Delete the files that earlier runs of a recipe made, and its latest run does not.

Example:
  spkrec remove-outdated exp/log 01_prepare_data 02_make_features

Only files that a recorded job wrote, and that nobody has changed since, are deleted.
"""

from pathlib import Path

from spkrec.log import say
from spkrec.pipeline.outdated import remove_outdated
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("logs", "the folder of the stages' logs")
    parser.operand("stages", "the folders in it that the recipe now has", "+")


def run(args: Args) -> None:
    if removed := remove_outdated(Path(args.logs), args.stages):
        say(f"Deleted {len(removed)} files that this run no longer makes.")
