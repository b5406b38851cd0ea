"""Compute each frame's posteriors over a GMM's components.

Example:
  spkrec compute-posteriors ubm.mdl scp:feats.scp ark,t:-

Recipes do not need this: compute-stats works from the features.
"""

from spkrec.gmm.mixture import Gmm
from spkrec.io.models import open_model
from spkrec.tools.common.mapping import add_tables, map_frames
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("gmm", "a model from train-ubm or convert-model")
    add_tables(parser, "features", "a matrix of frames by components")


def run(args: Args) -> None:
    gmm = open_model(args.gmm, Gmm)
    map_frames(args, lambda frames: gmm.model.posteriors(frames)[0], gmm)
