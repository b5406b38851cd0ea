"""Turn statistics into supervectors reduced by PCA.

Example:
  spkrec extract-supervectors pca.mdl scp:stats.scp ark,scp:vectors.ark,vectors.scp

See also train-supervector-pca and train-backend.
"""

from spkrec.embedders.supervector_pca import SupervectorPca
from spkrec.io.models import open_model
from spkrec.numerics.devices import DeviceSettings
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("pca", "a model from train-supervector-pca")
    add_tables(parser, "statistics", "reduced supervectors")
    parser.settings(DeviceSettings)


def run(args: Args) -> None:
    device, pca = from_args(DeviceSettings, args).open(), open_model(args.pca, SupervectorPca)
    convert_table(args, device.holding(pca.model).extract, pca)
