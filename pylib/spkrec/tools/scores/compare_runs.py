"""Set finished runs of recipes side by side.

Example:
  spkrec compare-runs --export=comparison work_rank100 work_rank200

Prints the settings that differ, and then each figure with its 95% interval. Runs that scored the same tests
also get their paired gap to the first run. When piped, the columns have tabs between. See also evaluate.
"""

import sys

from spkrec.errors import legible, require
from spkrec.evaluation.exports import Exports
from spkrec.evaluation.run_comparison import FinishedRun, result_rows, setting_rows
from spkrec.evaluation.tables import as_tsv
from spkrec.io.text import aligned
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("work", "two or more work folders", "+")
    parser.option("export", "", "also write both tables as CSV and LaTeX, under DIR/tables", metavar="DIR")


def run(args: Args) -> None:
    require(len(args.work) > 1, "name two work folders or more")
    runs = list(map(FinishedRun.read, args.work))
    tables = {"settings that differ": setting_rows(runs), "runs compared": result_rows(runs)}
    layout = aligned if sys.stdout.isatty() else as_tsv
    shown = ([list(map(legible, row)) for row in rows] for rows in tables.values())
    print("\n\n".join("\n".join(layout(rows)) for rows in shown))
    if args.export:
        exports = Exports(args.export)
        for title, rows in tables.items():
            exports.table(title, rows)
