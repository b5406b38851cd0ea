"""Turn statistics into i-vectors.

Example:
  spkrec extract-ivectors extractor.mdl scp:stats.scp ark,scp:ivectors.ark,ivectors.scp

See also train-backend.
"""

from spkrec.io.models import load_model
from spkrec.models.ivector import Extractor
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser

GROUP = "Models"


def configure(parser: Parser) -> None:
    parser.operand("extractor", "a model from train-ivector-extractor")
    add_tables(parser, "statistics", "i-vectors")


def run(args: Args) -> None:
    convert_table(args, load_model(args.extractor, Extractor).extract)
