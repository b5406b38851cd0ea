"""Turn features into vectors with an embedder of your own.

Example:
  spkrec apply-embedder embedder.mdl scp:feats.scp ark,scp:vectors.ark,vectors.scp

See also train-embedder and train-backend.
"""

from typing import Any

from spkrec.errors import require
from spkrec.io.model_kinds import OWN_EMBEDDER, kind_of
from spkrec.io.models import StoredModel, open_model
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("embedder", "a model from train-embedder")
    add_tables(parser, "features", "vectors")


def run(args: Args) -> None:
    embedder: StoredModel[Any] = open_model(args.embedder)
    is_own = kind_of(type(embedder.model)).startswith(OWN_EMBEDDER)
    require(is_own, f"{args.embedder}: not a model from train-embedder")
    convert_table(args, embedder.model.extract, embedder)
