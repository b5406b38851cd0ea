"""Turn tables of every speaker's scores into one of log-likelihood ratios.

Example:
  spkrec calibrate-speakers calibration.mdl scp:plda.scp scp:cosine.scp ark:llr.ark

The tables come from score-speakers, in the order that train-calibration had their systems. They list the
same tests in the same order, but for those named as lost. See also apply-calibration.
"""

from itertools import zip_longest

import numpy as np

from spkrec.errors import error_context, require
from spkrec.io.models import load_model
from spkrec.io.table_writer import TableWriter
from spkrec.io.tables import Table
from spkrec.io.text import read_keys
from spkrec.scoring.calibration import Calibration
from spkrec.tools.common.mapping import say_count
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import add_lost


def configure(parser: Parser) -> None:
    parser.operand("calibration", "a model from train-calibration")
    parser.operand("rspecifiers", "tables of scores, one for each system", "+")
    parser.operand("wspecifier", "the ratios")
    add_lost(parser)


def run(args: Args) -> None:
    calibration, tables = load_model(args.calibration, Calibration), list(map(Table, args.rspecifiers))
    lost = dict.fromkeys(read_keys(args.lost), "named as lost")
    for table in tables:
        lost |= table.lost
    streams = [(entry for entry in table if entry[0] not in lost) for table in tables]
    with TableWriter(args.wspecifier) as writer:
        writer.lost |= lost
        for entries in zip_longest(*streams, fillvalue=("nothing more", np.empty(0))):
            key, first = entries[0]
            for table, (own_key, scores) in zip(tables, entries, strict=True):
                require(own_key == key, f"{tables[0].name} has {key} where {table.name} has {own_key}")
                require(scores.shape == first.shape, f"{table.name}: key {key}: it scores other speakers")
            with error_context(args.calibration):
                llrs = calibration.apply(np.array([scores for _, scores in entries]))
            writer.write(key, llrs.astype(np.float32))
    say_count(len(writer), len(lost))
