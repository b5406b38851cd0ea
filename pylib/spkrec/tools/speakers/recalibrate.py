"""Fit a system's ratios to your own room or line, from people who are not enrolled.

Example:
  spkrec recalibrate team visitors

FOLDER holds a folder or a file for each of five people or more, recorded as your tests will be. Whatever they
score above the strangers that the system was calibrated on is taken from every later ratio. Nobody need be
enrolled again, and a second run replaces the first. See also identify.
"""

from spkrec.errors import require
from spkrec.log import say
from spkrec.system.api import System
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.system_tools import add_channel, add_system, warn


def configure(parser: Parser) -> None:
    add_system(parser)
    parser.operand("folder", "the people's recordings", "?")
    add_channel(parser)
    parser.option("undo", False, "go back to the calibration that the system was made with")


def run(args: Args) -> None:
    require(bool(args.folder) != args.undo, "give either a folder of people or --undo")
    lift = System(args.system).recalibrate(args.folder or None, channel=args.channel, warn=warn)
    if args.undo:
        say(f"{args.system} has its first calibration again")
    elif lift:
        say(f"these strangers score {lift:.1f} higher than the calibration's, and ratios now allow for it")
    else:
        say("on average these strangers score no higher than the calibration's")
