"""Count a corpus's speakers and utterances beside the LDRL paper's, for the report.

Example:
  spkrec describe-corpus --protocol=timit630 --regions=data/spk2region data/train data/test corpus.json

The paper gives the sets of the protocols timit120, timit630 and apollo. See also report --section.
"""

import os

from spkrec.errors import require
from spkrec.evaluation.corpus_tables import region_rows, set_rows
from spkrec.evaluation.page import Section, write_section
from spkrec.io.datadir import read_data
from spkrec.io.lookalikes import require_known
from spkrec.io.text import read_map
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("data", "Kaldi data directories", "+")
    parser.operand("section", "the JSON to write")
    parser.option("protocol", "all", "its name in the results")
    parser.option("regions", "", "spk2region from prepare-timit, for the first directory", metavar="FILE")


def run(args: Args) -> None:
    within = os.path.commonpath([os.path.dirname(os.path.abspath(folder)) for folder in args.data])
    sets = [read_data(folder) for folder in args.data]
    names = [os.path.relpath(folder, within) for folder in args.data]
    tables = [set_rows(args.protocol, dict(zip(names, sets, strict=True)))]
    if args.regions:
        require("spk2gender" in sets[0].files, f"--regions needs a spk2gender in {args.data[0]}")
        region_of, gender_of = read_map(args.regions, 1), sets[0].files["spk2gender"]
        require_known(set(gender_of), region_of, f"{args.regions} has no region for")
        tables.append(region_rows(region_of, gender_of))
    write_section(args.section, Section(f"The corpus, protocol {args.protocol}", tables=tables))
