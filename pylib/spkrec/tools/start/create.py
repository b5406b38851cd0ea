"""Make a system from a pretrained network, ready to enrol with no training.

Examples:
  spkrec create team
  spkrec create --network=resnet34.onnx vectors

The first use downloads two networks, 31 MB in all, unless SPKREC_NETWORKS names a folder with campplus.onnx
and silero_vad.onnx. The system's folder holds what it needs, so it works wherever it is moved. A network
other than the default has no ready calibration, so its system only embeds. See also enroll and compare.
"""

import shlex

from spkrec.errors import legible
from spkrec.io.model_hub import DEFAULT_NETWORK
from spkrec.log import say
from spkrec.system.api import System
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("system", "a new or empty folder")
    text = "its name, or an ONNX file of 3D-Speaker's or WeSpeaker's"
    parser.option("network", DEFAULT_NETWORK, text, metavar="NAME|FILE")


def run(args: Args) -> None:
    system, folder = System.create(args.system, args.network), legible(shlex.quote(args.system))
    if system.is_calibrated:
        say(f"created {folder}; next, spkrec enroll {folder} NAME AUDIO...")
    else:
        say(
            f"created {folder}. This network has no ready calibration: spkrec embed can use it, and "
            "egs/custom/run.sh --preset pretrained makes a system of it that names speakers"
        )
