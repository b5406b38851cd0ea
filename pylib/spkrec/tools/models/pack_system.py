"""Write a trained system's folder, ready for enrolling speakers.

Example:
  spkrec pack-system calibration.mdl mel/branch.mdl linear/branch.mdl my_system

Give the branches in the order that train-calibration had their scores. A folder whose enrolled speakers
belong to other models is left alone. See also pack-branch and enroll.
"""

from spkrec.errors import require
from spkrec.io.models import load_model, open_model
from spkrec.scoring.calibration import Calibration
from spkrec.system.folder import write_system
from spkrec.system.recogniser import Branch, Recogniser
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("calibration", "a model from train-calibration")
    parser.operand("branches", "models from pack-branch", "+")
    parser.operand("system", "the folder to write")


def run(args: Args) -> None:
    branches = [open_model(name, Branch) for name in args.branches]
    channels = {branch.settings.get("channel", -1) for branch in branches}
    require(len(channels) == 1, f"the branches were trained on different channels: {sorted(channels)}")
    calibration = load_model(args.calibration, Calibration)
    write_system(args.system, Recogniser(tuple(branch.model for branch in branches), calibration), *channels)
