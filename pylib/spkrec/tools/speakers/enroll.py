"""Teach a system a speaker's voice.

Example:
  spkrec enroll team "Ann Lee" monday.wav tuesday.mp3

More recordings for the same name add to it. Twenty seconds or more, from several days, work best. A file that
is unusable, plainly another voice or already enrolled is named and left out; if none is left, that is an
error. See also create, enroll-speakers, identify and list-speakers.
"""

import os

from spkrec.errors import legible, require
from spkrec.io.audio import AUDIO_SUFFIXES
from spkrec.log import say
from spkrec.system.api import System
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.system_tools import add_audio, add_enrollment, add_system, warn


def configure(parser: Parser) -> None:
    add_system(parser)
    parser.operand("name", "any one line of text")
    add_audio(parser)
    add_enrollment(parser)


def run(args: Args) -> None:
    is_forgotten = args.name.lower().endswith(AUDIO_SUFFIXES) and os.path.isfile(args.name)
    require(not is_forgotten, f"{args.name} is audio; the speaker's name comes first")
    enrollment = System(args.system).enrolment(warn)
    enrollment.add(args.name, *args.audio, channel=args.channel)
    ((name, count, seconds),) = enrollment.commit(replace=args.replace, force=args.force)
    say(f"enrolled {legible(name)}; recordings: {count}, with {seconds:.1f} s in all")
