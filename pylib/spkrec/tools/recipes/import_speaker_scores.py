"""Take each test's scores for every speaker from a file of your own.

Example:
  spkrec import-speaker-scores --source=mine.txt train/utt2spk test/utt2spk ark:speakers.ark

The source is a .scp or .ark table as score-speakers writes it, or else has lines of `speaker test score`.
"""

import numpy as np

from spkrec.io.score_tables import ClosedSet
from spkrec.io.table_writer import TableWriter
from spkrec.io.trials import read_scores
from spkrec.scoring.trials import Trials
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("enroll", "utt2spk of the enrolment")
    parser.operand("test", "utt2spk of the tests")
    parser.operand("wspecifier", "the scores")
    parser.option("source", "", "your scores", metavar="FILE")


def run(args: Args) -> None:
    closed_set, suffix = ClosedSet(args.enroll, args.test), args.source.rpartition(".")[2]
    if suffix in ("scp", "ark"):
        scores = closed_set.matrix(f"{suffix}:{args.source}", set())
    else:
        pairs = Trials.all_pairs(closed_set.speakers, dict.fromkeys(closed_set.tests, ""))
        scores = read_scores(args.source, pairs).reshape(len(closed_set.speakers), -1).T
    with TableWriter(args.wspecifier) as writer:
        for key, row in zip(closed_set.tests, scores, strict=True):
            writer.write(key, row.astype(np.float32))
