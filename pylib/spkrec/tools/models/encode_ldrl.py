"""Write vectors' latent representations.

Example:
  spkrec encode-ldrl ldrl.mdl scp:ivectors.scp ark,scp:latent.ark,latent.scp

Scoring tools encode for themselves. See also train-ldrl.
"""

from spkrec.backends.labelled import BLOCK_VECTORS
from spkrec.io.vectors import map_vectors
from spkrec.tools.common.ldrl_tools import encoder_of
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import open_back_end


def configure(parser: Parser) -> None:
    parser.operand("backend", "a model from train-ldrl")
    add_tables(parser, "vectors", "latent representations")


def run(args: Args) -> None:
    back_end = open_back_end(args.backend)
    encode = encoder_of(back_end)
    convert_table(
        args, lambda entries: map_vectors(encode, entries, args.rspecifier, BLOCK_VECTORS), back_end
    )
