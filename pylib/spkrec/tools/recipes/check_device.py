"""Fail unless a device can be used on this machine.

Example:
  spkrec check-device --device=cuda

Computes on each GPU, and prints a line for each.
"""

from spkrec.numerics.devices import DeviceSettings, import_torch, try_gpus
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.settings(DeviceSettings)
    parser.option("torch", False, "also fail unless PyTorch is installed")


def run(args: Args) -> None:
    if from_args(DeviceSettings, args).device == "cuda":
        for line in try_gpus():
            print(line)
    if args.torch:
        import_torch()
