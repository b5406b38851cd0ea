"""Measure systems on a list of trials, for the report.

Example:
  spkrec measure-verification trials data/test/utt2spk trials.json mfcc/ivector_plda=scores.txt

See also evaluate, which prints figures, and report.
"""

from spkrec.errors import error_context
from spkrec.evaluation.measurement_files import write_measurements
from spkrec.evaluation.measurements import Measurement, measure_verification, speaker_indices
from spkrec.evaluation.metrics import Costs
from spkrec.io.text import read_map
from spkrec.io.trials import read_labelled_trials, read_scores
from spkrec.io.vectors import check_accounted_for
from spkrec.tools.common.options import Args, Parser, from_args
from spkrec.tools.common.scoring_tools import add_calibrated, add_systems, named_systems


def configure(parser: Parser) -> None:
    parser.operand("trials", "the list of trials")
    parser.operand("utt2spk", "the tests' speakers, which the intervals resample")
    add_systems(parser, "SCORES, from score-trials", "trials")
    add_calibrated(parser)
    parser.settings(Costs)


def run(args: Args) -> None:
    trials, speaker_of, costs = (
        read_labelled_trials(args.trials),
        read_map(args.utt2spk, 1),
        from_args(Costs, args),
    )
    check_accounted_for(trials.tests, speaker_of, set(), args.utt2spk)
    speaker = speaker_indices([speaker_of[key] for key in trials.tests])[trials.test]
    measurements = []
    for feature, system, name in named_systems(args):
        scores = read_scores(name, trials)
        with error_context(args.trials):
            measured = measure_verification(scores, trials.target, speaker, costs, system in args.calibrated)
        measurements.append(Measurement(args.protocol, feature, system, *measured))
    note = (
        f"{len(trials)} trials, {trials.target.sum()} of them targets, with tests from {speaker.max() + 1} "
        f"speakers; detection costs are for a target prior of {costs.p_target:g}"
    )
    write_measurements(args.output, measurements, {args.protocol: note})
