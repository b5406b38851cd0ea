"""Turn tables of every speaker's scores into one of log-likelihood ratios.

Example:
  spkrec calibrate-speakers calibration.mdl scp:plda.scp scp:cosine.scp ark:llr.ark

The tables come from score-speakers, in the order that train-calibration had their systems. Only a test that
is named as lost may be absent from some. See also apply-calibration.
"""

import numpy as np

from spkrec.errors import blaming, require
from spkrec.io.models import load_model
from spkrec.io.table_writer import TableWriter
from spkrec.io.tables import KeyedTable, Table
from spkrec.io.text import read_keys
from spkrec.scoring.calibration import Calibration
from spkrec.tools.common.mapping import say_count
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import add_lost

GROUP = "Scores and results"


def configure(parser: Parser) -> None:
    parser.operand("calibration", "a model from train-calibration")
    parser.operand("rspecifiers", "tables of scores, one for each system", "+")
    parser.operand("wspecifier", "the ratios")
    add_lost(parser)


def run(args: Args) -> None:
    calibration, lost = load_model(args.calibration, Calibration), read_keys(args.lost)
    others, failed = list(map(KeyedTable, args.rspecifiers[1:])), 0
    with TableWriter(args.wspecifier) as writer:
        for key, scores in Table(args.rspecifiers[0]):
            if key in lost:
                failed += 1
                continue
            rows = [scores, *(table[key] for table in others)]
            with blaming(f"key {key}"):
                require(len({row.shape for row in rows}) == 1, "the tables score different speakers")
                writer.write(key, calibration.apply(np.array(rows)).astype(np.float32))
    say_count(len(writer), failed)
