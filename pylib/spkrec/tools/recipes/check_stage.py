"""Tell whether the jobs of a stage still stand.

Exits with 0 if every record stands, and with 3 if one does not.

`spkrec --record=FILE TOOL ...` writes a record.
"""

import sys

from spkrec.io import records
from spkrec.io.text import read_lines
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("records", "files that name a record on each line", "+")


def run(args: Args) -> None:
    if any(records.why_stale(name) for listing in args.records for _, name in read_lines(listing)):
        sys.exit(3)
