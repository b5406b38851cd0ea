"""Fit the fusion and calibration of one or more systems' scores.

Example:
  spkrec train-calibration dev/trials dev/plda.txt dev/cosine.txt calibration.mdl

Logistic regression finds the weights and the offset that turn the scores into log-likelihood ratios. Use
trials of speakers who neither trained the systems nor will test them. See also apply-calibration.
"""

from dataclasses import asdict

import numpy as np

from spkrec.errors import error_context
from spkrec.io.models import save_model
from spkrec.io.trials import read_labelled_trials, read_scores
from spkrec.log import say
from spkrec.scoring.calibration import CalibrationSettings, adapted, ready_calibration, train_calibration
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("trials", "lines of `model test target|nontarget`, or of `1|0 model test`")
    parser.operand("scores", "lines of `model test score`, a file for each system", "+")
    parser.operand("calibration", "the model to write")
    parser.settings(CalibrationSettings)
    parser.option(
        "adapt_campplus", False, "start from the default network's, and go as far as the models allow"
    )


def run(args: Args) -> None:
    settings, trials = from_args(CalibrationSettings, args), read_labelled_trials(args.trials)
    scores = np.array([read_scores(name, trials) for name in args.scores])
    with error_context(args.trials):
        calibration = train_calibration(scores, trials.target, settings)
        if args.adapt_campplus:
            calibration = adapted(ready_calibration(), calibration, len(trials.models))
    save_model(args.calibration, calibration, asdict(settings))
    for name, weight in zip(args.scores, calibration.weights, strict=True):
        say(f"weight of {name}: {weight:.4f}")
    say(f"offset {calibration.offset:.4f}, from {len(trials)} trials, {trials.target.sum()} of them targets")
