"""Compute each utterance's Baum-Welch statistics.

Example:
  spkrec compute-stats ubm.mdl scp:feats.scp ark,scp:stats.ark,stats.scp

A matrix has a row per component, with its count and its centred, whitened sums, and a last row that
identifies the UBM. See also train-ivector-extractor and extract-ivectors.
"""

from spkrec.errors import require
from spkrec.gmm.mixture import Gmm
from spkrec.gmm.statistics import StatisticsMaker
from spkrec.io.models import open_model
from spkrec.numerics.devices import DeviceSettings
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("ubm", "a model from train-ubm or convert-model")
    add_tables(parser, "features", "statistics")
    parser.option("order", 1, "2 adds the sums of squares", choices=(1, 2))
    parser.option("frame_weight", 1.0, "how many observations a frame counts as", low=1e-6, high=1000)
    parser.option(
        "posterior_scale",
        1.0,
        "multiplies the log-likelihoods; below 1, more components share a frame",
        low=1e-6,
        high=100,
    )
    parser.settings(DeviceSettings)


def run(args: Args) -> None:
    require(not args.compress, "statistics cannot be compressed: that would spoil the UBM's fingerprint")
    ubm, device = open_model(args.ubm, Gmm), from_args(DeviceSettings, args).open()
    settings = {
        "order": args.order,
        "frame_weight": args.frame_weight,
        "posterior_scale": args.posterior_scale,
    }
    convert_table(args, StatisticsMaker(ubm.model, **settings, device=device).extract, ubm, settings)
