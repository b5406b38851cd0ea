"""Apply a back end's transform to vectors.

Example:
  spkrec transform-vectors backend.mdl scp:ivectors.scp ark:whitened.ark

Scoring tools apply the transform themselves. See also train-backend.
"""

from spkrec.backends.labelled import BLOCK_VECTORS
from spkrec.io.vectors import map_vectors
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import open_back_end


def configure(parser: Parser) -> None:
    parser.operand("backend", "a model from train-backend")
    add_tables(parser, "vectors", "transformed vectors")


def run(args: Args) -> None:
    back_end = open_back_end(args.backend)
    apply = back_end.model.transform.apply
    convert_table(args, lambda entries: map_vectors(apply, entries, args.rspecifier, BLOCK_VECTORS), back_end)
