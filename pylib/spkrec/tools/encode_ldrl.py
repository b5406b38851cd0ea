"""Write vectors' latent representations.

Example:
  spkrec encode-ldrl ldrl.mdl scp:ivectors.scp ark,scp:latent.ark,latent.scp

Scoring tools encode for themselves. See also train-ldrl.
"""

from spkrec.arrays import Array
from spkrec.errors import SpkrecError
from spkrec.io.vectors import map_vectors
from spkrec.models.labelled import BLOCK_VECTORS
from spkrec.models.ldrl import Ldrl
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import load_back_end

GROUP = "Models"


def configure(parser: Parser) -> None:
    parser.operand("backend", "a model from train-ldrl")
    add_tables(parser, "vectors", "latent representations")


def run(args: Args) -> None:
    back_end = load_back_end(args.backend)
    if not isinstance(model := back_end.scorer, Ldrl):
        raise SpkrecError(f"{args.backend}: not an LDRL model; make one with train-ldrl")

    def encode(vectors: Array) -> Array:
        return model.encode(back_end.transform.apply(vectors))

    convert_table(args, lambda entries: map_vectors(encode, entries, args.rspecifier, BLOCK_VECTORS))
