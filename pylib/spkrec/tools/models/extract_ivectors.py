"""Turn statistics into i-vectors.

Example:
  spkrec extract-ivectors extractor.mdl scp:stats.scp ark,scp:ivectors.ark,ivectors.scp

See also train-backend.
"""

from spkrec.embedders.ivector import Extractor
from spkrec.io.models import open_model
from spkrec.numerics.devices import DeviceSettings
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("extractor", "a model from train-ivector-extractor")
    add_tables(parser, "statistics", "i-vectors")
    parser.settings(DeviceSettings)


def run(args: Args) -> None:
    device, extractor = from_args(DeviceSettings, args).open(), open_model(args.extractor, Extractor)
    convert_table(args, device.holding(extractor.model).extract, extractor)
