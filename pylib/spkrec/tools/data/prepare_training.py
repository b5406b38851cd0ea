"""Set some training speakers aside for calibration, and make their trials.

Example:
  spkrec prepare-training --max-utterances=4000 data/train data

Writes the data directories fit, for the UBM and extractors; rest, its part that shares no speaker with the
calibration; final, for the system's back ends; and calibration, with its `trials`, their models in
enroll/utt2spk, and `notes` for the report. Targets cross sessions wherever utt2session tells them apart.
See also train-calibration.
"""

import os

from spkrec.corpora.training_plan import PlanSettings, plan_training
from spkrec.errors import error_context, require
from spkrec.io.datadir import read_data
from spkrec.io.text import read_map, write_lines, write_map
from spkrec.io.trials import write_trials
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("data", "a Kaldi data directory")
    parser.operand("output", "gets fit, rest, final and calibration")
    parser.settings(PlanSettings)
    parser.option("enrolled", "", "utt2spk of the speakers whom the system is for", metavar="FILE")


def run(args: Args) -> None:
    folders = {name: os.path.join(args.output, name) for name in ("fit", "rest", "final", "calibration")}
    require(
        os.path.realpath(args.data) not in map(os.path.realpath, folders.values()),
        f"{args.data} would be overwritten; choose another output",
    )
    data, settings = read_data(args.data), from_args(PlanSettings, args)
    enrolled = set(read_map(args.enrolled, 1).values()) if args.enrolled else set()
    with error_context(args.data):
        plan = plan_training(data, settings, enrolled)
    for name, folder in folders.items():
        getattr(plan, name).write(folder)
    calibration = folders["calibration"]
    write_map(os.path.join(calibration, "enroll", "utt2spk"), plan.enrollment)
    write_trials(os.path.join(calibration, "trials"), plan.trials)
    write_lines(os.path.join(calibration, "notes"), plan.notes)
    for note in plan.notes:
        say(note)
