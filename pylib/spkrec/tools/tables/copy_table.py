"""Copy a table of matrices or vectors, changing its form.

Example:
  spkrec copy-table scp:feats.scp ark,t:-

Kaldi's copy-feats, copy-matrix, copy-vector and copy-int-vector in one.
"""

from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    add_tables(parser, "any table", "the copy")


def run(args: Args) -> None:
    convert_table(args, lambda entries: entries)
