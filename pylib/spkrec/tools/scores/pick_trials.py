"""Write a list of trials' scores from a table of every speaker's.

Example:
  spkrec pick-trials data/enroll/utt2spk scp:speakers.scp trials scores.txt

For systems such as GMM-UBM, which score all speakers at once. See also score-gmms and evaluate.
"""

import numpy as np

from spkrec.errors import require
from spkrec.io.lookalikes import require_known
from spkrec.io.tables import Table
from spkrec.io.text import read_keys, read_map
from spkrec.io.trials import read_trials, write_scores
from spkrec.io.vectors import check_accounted_for, read_vectors
from spkrec.numerics.arrays import positions
from spkrec.scoring.trials import LOST_SCORE
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import add_lost


def configure(parser: Parser) -> None:
    parser.operand("utt2spk", "the enrolment utterances' speakers")
    parser.operand("rspecifier", "a table from score-speakers or score-gmms")
    parser.operand("trials", "lines of `speaker test target|nontarget`")
    parser.operand("scores", "gets lines of `speaker test score`")
    add_lost(parser)


def run(args: Args) -> None:
    speakers, trials = sorted(set(read_map(args.utt2spk, 1).values())), read_trials(args.trials)
    require_known(trials.models, speakers, f"{args.trials}: {args.utt2spk} has no speaker")
    table = Table(args.rspecifier)
    keys, scores = read_vectors(table)
    require(scores.shape[1] == len(speakers), f"{table.name} does not score the speakers of {args.utt2spk}")
    check_accounted_for(trials.tests, keys, read_keys(args.lost) | table.lost.keys(), table.name)
    rows, columns = (
        positions(trials.tests, keys)[trials.test],
        positions(trials.models, speakers)[trials.model],
    )
    write_scores(args.scores, trials, np.where(rows >= 0, scores[rows, columns], LOST_SCORE))
