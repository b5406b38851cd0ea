"""Measure systems on identification among small draws of speakers.

Example:
  spkrec measure-draws --ways=10 enroll/utt2spk test/utt2spk 10way.json mfcc/extended=ark:scores.ark

Every test of a draw's speakers is identified among those speakers alone. All systems get the same draws.
See also measure-identification and report.
"""

from spkrec.evaluation.intervals import error_share
from spkrec.evaluation.measurement_files import write_measurements
from spkrec.evaluation.measurements import Measurement, speaker_indices
from spkrec.io.score_tables import ClosedSet
from spkrec.io.text import read_keys
from spkrec.scoring.draws import DrawSettings, draw_trials
from spkrec.tools.common.options import Args, Parser, from_args
from spkrec.tools.common.scoring_tools import add_lost, add_systems, named_systems


def configure(parser: Parser) -> None:
    parser.operand("enroll", "utt2spk of the enrolment")
    parser.operand("test", "utt2spk of the tests")
    add_systems(parser, "RSPECIFIER, from score-speakers", "10way")
    parser.settings(DrawSettings)
    add_lost(parser)


def run(args: Args) -> None:
    settings = from_args(DrawSettings, args)
    closed_set, lost = ClosedSet(args.enroll, args.test), read_keys(args.lost)
    truth, enrolled = closed_set.truth, len(closed_set.speakers)
    draws, measurements = draw_trials(truth, enrolled, settings), []
    for feature, system, rspecifier in named_systems(args):
        errors, attempts = draws.errors_and_attempts(closed_set.matrix(rspecifier, lost), truth)
        figures = {"id_error": error_share(errors, speaker_indices(truth), attempts)}
        measurements.append(Measurement(args.protocol, feature, system, figures))
    note = (
        f"{len(draws.test)} trials, from {settings.draws} draws of {draws.rivals.shape[1] + 1} "
        f"of the {enrolled} enrolled speakers"
    )
    write_measurements(args.output, measurements, {args.protocol: note})
