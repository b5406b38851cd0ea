"""Print the error rates of a score file.

Examples:
  spkrec evaluate trials scores.txt
  spkrec evaluate --intervals --against=baseline.txt trials scores.txt

Prints lines of `metric value`: eer and min_dcf; act_dcf and cllr, which read the scores as natural
log-likelihood ratios; min_cllr; and, over the tests that have one target, id_error and top5_error.
Errors are per cent. With --intervals two more columns bound a 95% interval.
"""

import numpy as np

from spkrec.errors import error_context
from spkrec.evaluation.intervals import Estimate, verification
from spkrec.evaluation.measurements import identification_figures, speaker_indices
from spkrec.evaluation.metrics import Costs, ranks_in_trials
from spkrec.evaluation.trial_speakers import infer_test_speakers
from spkrec.io.text import read_map
from spkrec.io.trials import read_labelled_trials, read_scores
from spkrec.io.vectors import check_accounted_for
from spkrec.log import say
from spkrec.numerics.arrays import Array
from spkrec.scoring.trials import Trials
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("trials", "lines of `model test target|nontarget`, or of `1|0 model test`")
    parser.operand("scores", "lines of `model test score`, in any order, with or without a label")
    parser.option("top", 5, "the k of the top-k error", low=1)
    parser.option("intervals", False, "add intervals, from resampling the tests' speakers")
    parser.option(
        "utt2spk", "", "the tests' speakers; by default they are inferred from the trials", metavar="FILE"
    )
    parser.option("against", "", "another system's scores: also print the paired differences", metavar="FILE")
    parser.settings(Costs)


def _speakers(trials: Trials, utt2spk: str) -> Array:
    if not utt2spk:
        return infer_test_speakers(trials)
    speaker_of = read_map(utt2spk, 1)
    check_accounted_for(trials.tests, speaker_of, set(), utt2spk)
    return speaker_indices([speaker_of[key] for key in trials.tests])


def _figures(args: Args, trials: Trials, speaker: Array, name: str) -> dict[str, Estimate]:
    scores = read_scores(name, trials)
    with error_context(args.trials):
        figures = verification(
            scores,
            trials.target,
            speaker[trials.test],
            from_args(Costs, args),
            calibrated=True,
            resample=args.intervals,
        )
    tests, ranks = ranks_in_trials(trials, scores)
    return figures | (identification_figures(ranks, speaker[tests], args.top) if len(tests) else {})


def run(args: Args) -> None:
    trials = read_labelled_trials(args.trials)
    speaker = np.zeros(len(trials.tests), np.int32)  # one speaker takes no time to resample
    if args.intervals:
        speaker[:] = _speakers(trials, args.utt2spk)
        say(f"the intervals resample {speaker.max() + 1} speakers")
    figures = _figures(args, trials, speaker, args.scores)
    if args.against:
        other = _figures(args, trials, speaker, args.against)
        figures |= {f"{metric}_difference": figures[metric].minus(other[metric]) for metric in other}
    for metric, estimate in figures.items():
        values = (estimate.value, *(estimate.interval() if args.intervals else ()))
        print(metric, *(f"{value:.4f}" for value in values))
