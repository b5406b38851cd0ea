"""Turn statistics into whole supervectors, standard or extended.

Example:
  spkrec compute-supervectors --blocks=extended --relevance=8 ubm.mdl scp:stats.scp ark:supervectors.ark

The statistics need --order=2. An extended supervector has (3D+4)M values. To get reduced ones without storing
these, see train-supervector-pca and extract-supervectors.
"""

from dataclasses import asdict, replace

from spkrec.embedders.supervector import SupervectorSettings
from spkrec.gmm.mixture import Gmm
from spkrec.io.models import open_model
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("ubm", "the UBM that made the statistics")
    add_tables(parser, "statistics", "supervectors")
    parser.settings(SupervectorSettings)


def run(args: Args) -> None:
    ubm, settings = open_model(args.ubm, Gmm), from_args(SupervectorSettings, args)
    # The UBM was trained on features. The statistics' own fingerprint shows whether they are its.
    convert_table(args, settings.maker(ubm.model).extract, replace(ubm, settings={}), asdict(settings))
