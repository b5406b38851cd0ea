"""Turn one or more systems' scores into log-likelihood ratios.

Example:
  spkrec apply-calibration calibration.mdl trials plda.txt cosine.txt llr.txt

Give the systems in the order that train-calibration had them. A trial that any system lost stays at -1e9.
See also calibrate-speakers and evaluate.
"""

import numpy as np

from spkrec.errors import error_context
from spkrec.io.models import load_model
from spkrec.io.trials import read_scores, read_trials, write_scores
from spkrec.scoring.calibration import Calibration
from spkrec.scoring.trials import LOST_SCORE
from spkrec.tools.common.mapping import say_count
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("calibration", "a model from train-calibration")
    parser.operand("trials", "the list of trials; its labels play no part")
    parser.operand("scores", "lines of `model test score`, a file for each system", "+")
    parser.operand("output", "gets lines of `model test ratio`, in the trials' order")


def run(args: Args) -> None:
    calibration, trials = load_model(args.calibration, Calibration), read_trials(args.trials)
    scores = np.array([read_scores(name, trials) for name in args.scores])
    with error_context(args.calibration):
        llrs = calibration.apply(scores)
    write_scores(args.output, trials, llrs)
    say_count(int((llrs > LOST_SCORE).sum()), int((llrs <= LOST_SCORE).sum()))
