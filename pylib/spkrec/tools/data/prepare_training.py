"""Set some training speakers aside for calibration, and make their trials.

Example:
  spkrec prepare-training --max-utterances=4000 data/train data

Writes four data directories. train_extractor is for the UBM and the extractors; train_calibration_backend is
its part that shares no speaker with the calibration; train_backend is for the system's back ends; and
calibration has its `trials`, their models in enroll/utt2spk, and `notes` for the report. Targets cross
sessions wherever utt2session tells them apart. See also train-calibration.
"""

import os

from spkrec.corpora.training_plan import PlanSettings, plan_training
from spkrec.corpora.training_sets import NAMES, write_training_sets
from spkrec.errors import error_context, require
from spkrec.io.datadir import read_data
from spkrec.io.text import read_map
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("data", "a Kaldi data directory")
    parser.operand("output", "gets the four data directories")
    parser.settings(PlanSettings)
    parser.option("enrolled", "", "utt2spk of the speakers whom the system is for", metavar="FILE")


def run(args: Args) -> None:
    folders = [os.path.realpath(os.path.join(args.output, name)) for name in NAMES]
    require(
        os.path.realpath(args.data) not in folders,
        f"{args.data} would be overwritten; choose another output",
    )
    data, settings = read_data(args.data), from_args(PlanSettings, args)
    enrolled = set(read_map(args.enrolled, 1).values()) if args.enrolled else set()
    with error_context(args.data):
        plan = plan_training(data, settings, enrolled)
    write_training_sets(plan, args.output)
    for note in plan.notes:
        say(note)
