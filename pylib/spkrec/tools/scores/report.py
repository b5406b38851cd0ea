"""Write results.tsv and report.html.

Example:
  spkrec report --title="My corpus" all.json trials.json exp

Writes results.tsv, differences.tsv, results.txt and a self-contained report.html. Each of the page's tables
is also a CSV and a LaTeX file in tables/, and each plot a PDF and a PNG file in plots/.
See also measure-identification and measure-verification.
"""

import os

from spkrec.evaluation.exports import Exports
from spkrec.evaluation.measurement_files import MEASUREMENTS, read_measurements, write_measurements
from spkrec.evaluation.page import Run, read_section, render_page
from spkrec.evaluation.tables import as_tsv, difference_rows, result_rows, summary, uselessness
from spkrec.io.files import exists
from spkrec.io.text import read_lines, read_map, write_lines
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("measurements", "files from the measure-* tools", "+")
    parser.operand("output", "a folder")
    parser.option("title", "Speaker recognition results", "the page's heading")
    parser.option("settings", "", "lines of `name=value` to show", metavar="FILE")
    parser.option("times", "", "lines of `stage seconds` to show", metavar="FILE")
    parser.repeatable("note", "a remark to stand above the results", "TEXT")
    parser.repeatable("notes", "remarks, one per line, if the file is there")
    parser.repeatable("lost", "lost utterances with their causes; the file's folder names the set")
    parser.repeatable("section", "a further section, as JSON from a recipe's own tool")


def run(args: Args) -> None:
    measurements, protocols = read_measurements(args.measurements)
    run = Run(
        title=args.title,
        notes=uselessness(measurements)
        + args.note
        + [line for name in filter(exists, args.notes) for _, line in read_lines(name)],
        protocols=protocols,
        settings=[line.partition("=")[::2] for _, line in read_lines(args.settings)] if args.settings else [],
        times=read_map(args.times, 1) if args.times else {},
        lost={os.path.dirname(name) or name: read_map(name) for name in args.lost},
    )
    sections = [read_section(name) for name in args.section]
    page = render_page(run, measurements, sections, Exports(args.output))
    write_measurements(os.path.join(args.output, MEASUREMENTS), measurements, protocols)
    write_lines(os.path.join(args.output, "results.tsv"), as_tsv(result_rows(measurements)))
    write_lines(os.path.join(args.output, "differences.tsv"), as_tsv(difference_rows(measurements)))
    write_lines(os.path.join(args.output, "results.txt"), summary(measurements, run.remarks()))
    write_lines(os.path.join(args.output, "report.html"), [page])
