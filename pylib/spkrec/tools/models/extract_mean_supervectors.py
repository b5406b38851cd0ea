"""Turn features into whole supervectors of adapted means.

Example:
  spkrec extract-mean-supervectors ubm.mdl scp:feats.scp ark,scp:means.ark,means.scp

They have M·D values and need no extractor. See also train-backend, whose nap transform suits them.
"""

from dataclasses import asdict

from spkrec.embedders.mean_supervector import MeanSupervectors, MeanSupervectorSettings
from spkrec.gmm.mixture import Gmm
from spkrec.io.models import open_model
from spkrec.numerics.devices import DeviceSettings
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("ubm", "a model from train-ubm or convert-model")
    add_tables(parser, "features", "supervectors")
    parser.settings(MeanSupervectorSettings)
    parser.settings(DeviceSettings)


def run(args: Args) -> None:
    ubm, settings = open_model(args.ubm, Gmm), from_args(MeanSupervectorSettings, args)
    maker, device = MeanSupervectors(ubm.model, settings), from_args(DeviceSettings, args).open()
    convert_table(args, lambda entries: maker.extract(entries, device), ubm, asdict(settings))
