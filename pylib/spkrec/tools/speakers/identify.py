"""Say which enrolled speaker is heard in each file, or that it is nobody known.

Examples:
  spkrec identify exp/system clip.wav other.flac
  spkrec identify --channel=1 --window=5 --json exp/system call.wav

When piped, it prints a line per file: its path, the name or `unknown`, and the best match's log-likelihood
ratio, with tabs between. --window adds each stretch's start and end, and gives `-` where there is no speech.
The threshold is log(2N + 3) for N speakers, unless you set it. See also enroll and verify.
"""

from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.system_tools import add_questions, add_system, answer_questions


def configure(parser: Parser) -> None:
    add_system(parser)
    add_questions(parser)
    parser.option("top", 3, "matches to rank, on a terminal and in JSON", low=1)


def run(args: Args) -> None:
    answer_questions(args, None, args.top)
