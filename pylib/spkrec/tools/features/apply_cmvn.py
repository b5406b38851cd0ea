"""Normalise features' mean and variance, per utterance or in a sliding window.

Examples:
  spkrec apply-cmvn --center --cmn-window=300 scp:feats.scp ark:-
  spkrec apply-cmvn --cmn=utterance --norm-vars scp:feats.scp ark:-
  spkrec apply-cmvn --cmn=warp --center --cmn-window=301 scp:feats.scp ark:-

The defaults are those of Kaldi's apply-cmvn-sliding. See also compute-features.
"""

from dataclasses import asdict
from functools import partial

from spkrec.features.cmvn import CmvnSettings, normalise
from spkrec.tools.common.mapping import add_tables, map_frames
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    add_tables(parser, "features", "normalised features")
    parser.settings(CmvnSettings)


def run(args: Args) -> None:
    settings = from_args(CmvnSettings, args)
    map_frames(args, partial(normalise, settings=settings), settings=asdict(settings))
