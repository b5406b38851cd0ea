"""Say whether each file is of the speaker that it is claimed to be.

Example:
  spkrec verify exp/system "Ann Lee" clip.wav

It answers as identify does: with the name if the claim holds, and `unknown` if not. Either way the exit
status is 0, so a script must read the answer. The threshold is log(5), unless you set it.
See also enroll and identify.
"""

from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.system_tools import add_questions, add_system, answer_questions


def configure(parser: Parser) -> None:
    add_system(parser)
    parser.operand("name", "an enrolled speaker")
    add_questions(parser)


def run(args: Args) -> None:
    answer_questions(args, args.name, 1)
