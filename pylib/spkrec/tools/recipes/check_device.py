"""Fail unless a device can be used on this machine.

Example:
  spkrec check-device --device=cuda
"""

from spkrec.numerics.devices import DeviceSettings, import_torch
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.settings(DeviceSettings)
    parser.option("torch", False, "also fail unless PyTorch is installed")


def run(args: Args) -> None:
    from_args(DeviceSettings, args).open()
    if args.torch:
        import_torch()
