"""Set measurements beside the LDRL paper's tables, for the report.

Example:
  spkrec compare-with-ldrl-paper timit120.json timit630.json paper.json

It knows the protocols timit120, timit630 and apollo, and grid, whose systems are named like 256x100.
Under any other protocol, LDRL is set against its rivals on the same vectors. See also report --section.
"""

from spkrec.errors import require
from spkrec.evaluation.ldrl_paper import comparison
from spkrec.evaluation.measurement_files import read_measurements
from spkrec.evaluation.page import write_section
from spkrec.evaluation.tables import by_protocol
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("measurements", "files from measure-identification", "+")
    parser.operand("section", "the JSON to write")


def run(args: Args) -> None:
    measurements, descriptions = read_measurements(args.measurements)
    identified = [item for item in measurements if {"id_error", "top5_error"} <= item.figures.keys()]
    section = comparison(by_protocol(identified), descriptions)
    require(section.tables or section.plots, f"{', '.join(args.measurements)}: no system is the paper's")
    write_section(args.section, section)
