"""Turn statistics into supervectors reduced by PCA.

Example:
  spkrec extract-supervectors pca.mdl scp:stats.scp ark,scp:vectors.ark,vectors.scp

See also train-supervector-pca and train-backend.
"""

from spkrec.io.models import load_model
from spkrec.models.supervector_pca import SupervectorPca
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser

GROUP = "Models"


def configure(parser: Parser) -> None:
    parser.operand("pca", "a model from train-supervector-pca")
    add_tables(parser, "statistics", "reduced supervectors")


def run(args: Args) -> None:
    convert_table(args, load_model(args.pca, SupervectorPca).extract)
