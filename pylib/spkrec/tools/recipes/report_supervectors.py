"""Remake the figures of the paper on extended supervectors.

Example:
  spkrec report-supervectors exp/measured/10way.json exp/paper

Writes claims.tsv, and for report --section claims.json, representations.json, fusions.json and, if the
ablations were measured, ablation.json.
"""

import os

from spkrec.errors import require
from spkrec.evaluation.measurement_files import read_measurements
from spkrec.evaluation.page import write_section
from spkrec.evaluation.supervector_paper import Errors, claim_rows, paper_sections
from spkrec.evaluation.tables import as_tsv
from spkrec.io.text import write_lines
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("measurements", "a file from measure-draws, with egs/ntimit's systems")
    parser.operand("output", "a folder")


def run(args: Args) -> None:
    errors: Errors = {}
    measurements, protocols = read_measurements([args.measurements])
    for item in measurements:
        if "id_error" in item.figures:
            errors.setdefault(item.feature, {})[item.system] = item.figures["id_error"]
    require(errors, f"{args.measurements}: it holds no identification errors")
    for name, section in paper_sections(errors, " and ".join(protocols)).items():
        write_section(os.path.join(args.output, f"{name}.json"), section)
    write_lines(os.path.join(args.output, "claims.tsv"), as_tsv(claim_rows(errors)))
