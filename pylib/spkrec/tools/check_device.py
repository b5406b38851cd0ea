"""Fail unless a device can be used on this machine.

Example:
  spkrec check-device --device=cuda
"""

from spkrec.devices import DeviceSettings, open_device
from spkrec.tools.common.options import Args, Parser, chosen

GROUP = "Used by recipes"


def configure(parser: Parser) -> None:
    parser.settings(DeviceSettings)


def run(args: Args) -> None:
    open_device(chosen(DeviceSettings, args).device)
