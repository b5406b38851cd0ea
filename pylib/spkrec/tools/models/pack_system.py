"""Write a trained system's folder, ready for enrolling speakers.

Example:
  spkrec pack-system calibration.mdl mel/branch.mdl linear/branch.mdl my_system

Give the branches in the order that train-calibration had their scores. A folder whose enrolled speakers
belong to other models is left alone. See also pack-branch and enroll.
"""

from spkrec.io.models import load_model
from spkrec.scoring.calibration import Calibration
from spkrec.system.folder import write_system
from spkrec.system.recogniser import Branch, Recogniser
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("calibration", "a model from train-calibration")
    parser.operand("branches", "models from pack-branch", "+")
    parser.operand("system", "the folder to write")


def run(args: Args) -> None:
    branches = tuple(load_model(name, Branch) for name in args.branches)
    write_system(args.system, Recogniser(branches, load_model(args.calibration, Calibration)))
