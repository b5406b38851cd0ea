"""Take a list of trials' scores from a score file of your own.

Example:
  spkrec import-trial-scores --source=mine.txt data/trials exp/own/mine/scores.txt

The source has lines of `model test score`, and may score other pairs too.
"""

from spkrec.errors import SpkrecError, require
from spkrec.io.trials import read_scores, read_trials, write_scores
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("trials", "the list of trials")
    parser.operand("scores", "the file to write")
    parser.option("source", "", "your scores", metavar="FILE")


def run(args: Args) -> None:
    is_table = args.source.endswith((".scp", ".ark"))
    require(not is_table, f"{args.source}: calibration needs lines of `model test score`, and not a table")
    trials = read_trials(args.trials)
    try:
        scores = read_scores(args.source, trials)
    except SpkrecError as error:
        raise SpkrecError(f"{error}; it must score every trial of {args.trials}") from None
    write_scores(args.scores, trials, scores)
