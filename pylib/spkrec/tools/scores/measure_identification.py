"""Measure systems on closed-set identification, for the report.

Example:
  spkrec measure-identification enroll/utt2spk test/utt2spk all.json mfcc/ivector_plda=ark:scores.ark

Tests of speakers who are not enrolled are counted and left out. The first system also lists its most
confused speakers. See also measure-answers and report.
"""

import numpy as np

from spkrec.evaluation.confusions import most_confused
from spkrec.evaluation.measurement_files import write_measurements
from spkrec.evaluation.measurements import Measurement, measure_identification, speaker_indices
from spkrec.evaluation.metrics import ranks_in_matrix
from spkrec.io.score_tables import ClosedSet
from spkrec.io.text import read_keys
from spkrec.scoring.trials import LOST_RANK, LOST_SCORE
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import add_lost, add_systems, named_systems


def configure(parser: Parser) -> None:
    parser.operand("enroll", "utt2spk of the enrolment")
    parser.operand("test", "utt2spk of the tests")
    add_systems(parser, "RSPECIFIER, from score-speakers", "all")
    add_lost(parser)


def run(args: Args) -> None:
    closed_set, lost = ClosedSet(args.enroll, args.test), read_keys(args.lost)
    truth, enrolled = closed_set.truth, len(closed_set.speakers)
    measurements: list[Measurement] = []
    for feature, system, rspecifier in named_systems(args) if len(truth) else ():
        ranks, best = np.full(len(truth), LOST_RANK), truth.copy()
        for rows, scores in closed_set.blocks(rspecifier, lost):
            has_model = scores[np.arange(len(rows)), truth[rows]] > LOST_SCORE
            ranks[rows[has_model]] = ranks_in_matrix(scores, truth[rows])[has_model]
            best[rows] = scores.argmax(axis=1)
        tables = (
            {}
            if measurements
            else {"Most confused speakers": most_confused(closed_set.speakers, truth, best)}
        )
        measured = measure_identification(ranks, speaker_indices(truth), enrolled)
        measurements.append(Measurement(args.protocol, feature, system, *measured, tables))
    note = f"{len(truth)} tests, each identified among {enrolled} enrolled speakers"
    if closed_set.strangers:
        note += f"; {closed_set.strangers} tests of speakers who are not enrolled are left out"
    write_measurements(args.output, measurements, {args.protocol: note})
