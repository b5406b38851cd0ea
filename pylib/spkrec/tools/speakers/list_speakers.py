"""List a trained system's enrolled speakers.

Example:
  spkrec list-speakers exp/system

When piped, it prints each one's name, recordings and seconds of audio, with tabs between.
See also enroll and remove-speaker.
"""

import json

from spkrec.system.folder import open_speakers
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.system_tools import add_system, print_rows


def configure(parser: Parser) -> None:
    add_system(parser)
    parser.option("json", False, "print a JSON array, with an object for each speaker")


def run(args: Args) -> None:
    speakers = open_speakers(args.system).listed()
    if args.json:
        print(json.dumps([speaker._asdict() for speaker in speakers], indent=2))
    else:
        rows = ([name, str(count), f"{seconds:.1f}"] for name, count, seconds in speakers)
        print_rows(["name", "recordings", "seconds"], rows)
