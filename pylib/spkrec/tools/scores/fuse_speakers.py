"""Fuse identification scores by a weighted sum, or by their mean or maximum.

Example:
  spkrec fuse-speakers enroll/utt2spk test/utt2spk ark:gmm.ark ark:ivector.ark ark:fused.ark

An evolutionary algorithm finds the weights. The speakers are cut into folds, and each fold's tests get
weights fitted on the other speakers alone. A table that lost a test or a speaker has no say in its trials,
which the others decide. See also score-speakers, score-gmms and measure-draws.
"""

import numpy as np

from spkrec.errors import require
from spkrec.io.score_tables import ClosedSet
from spkrec.io.table_writer import TableWriter
from spkrec.io.text import read_keys
from spkrec.log import say
from spkrec.scoring.draws import DrawSettings, draw_trials
from spkrec.scoring.fusion import fuse_by_rule, fuse_held_out, fuse_oracle
from spkrec.tools.common.options import Args, Parser, from_args
from spkrec.tools.common.scoring_tools import add_lost


def configure(parser: Parser) -> None:
    parser.operand("enroll", "utt2spk of the enrolment")
    parser.operand("test", "utt2spk of the tests")
    parser.operand("rspecifiers", "tables of scores", "+")
    parser.operand("wspecifier", "the fused scores")
    parser.option(
        "rule", "weighted", "the mean and the maximum fit nothing", choices=("weighted", "mean", "max")
    )
    parser.option("folds", 5, "of speakers", low=2)
    parser.option("oracle", False, "fit on the very trials that measure-draws scores, which flatters")
    parser.settings(DrawSettings)
    add_lost(parser)


def run(args: Args) -> None:
    settings, closed_set, lost = (
        from_args(DrawSettings, args),
        ClosedSet(args.enroll, args.test),
        read_keys(args.lost),
    )
    require(closed_set.tests, f"{args.test}: no test is of a speaker in {args.enroll}")
    streams = np.array([closed_set.matrix(name, lost) for name in args.rspecifiers])
    if args.rule != "weighted":
        require(not args.oracle, f"--oracle fits weights, and --rule={args.rule} has none")
        fused = fuse_by_rule(streams, args.rule)
    elif args.oracle:
        draws = draw_trials(closed_set.truth, len(closed_set.speakers), settings)
        fused = fuse_oracle(streams, closed_set.truth, draws, settings.seed)
    else:
        fused = fuse_held_out(streams, closed_set.truth, args.folds, settings.seed)
    with TableWriter(args.wspecifier) as writer:
        for key, scores in zip(closed_set.tests, fused.scores, strict=True):
            writer.write(key, scores)
    if args.rule == "weighted":
        for name, shares in zip(args.rspecifiers, fused.weights.T, strict=True):
            say(f"weight of {name}: {' '.join(f'{share:.3f}' for share in shares)}")
    say(f"done {len(writer)}; left out {closed_set.strangers} tests of speakers who are not enrolled")
