"""Turn features into x-vectors.

Example:
  spkrec extract-xvectors xvector.mdl scp:feats.scp ark,scp:xvectors.ark,xvectors.scp

On the CPU this does not need PyTorch. See also train-xvector and train-backend.
"""

from spkrec.embedders.neural.xvector import Network
from spkrec.io.models import open_model
from spkrec.numerics.devices import DeviceSettings
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("network", "a model from train-xvector")
    add_tables(parser, "features like those it trained on", "x-vectors")
    parser.settings(DeviceSettings)


def run(args: Args) -> None:
    device, network = from_args(DeviceSettings, args).open(), open_model(args.network, Network)
    # A network listens across frames, so it needs them at the rate that it trained on.
    convert_table(
        args, lambda entries: network.model.extract(entries, device), network, must_agree=["subsample"]
    )
