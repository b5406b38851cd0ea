"""Append deltas to features.

Example:
  spkrec add-deltas --delta-window=3 scp:mfcc.scp ark:-

See also compute-features.
"""

from dataclasses import asdict
from functools import partial

from spkrec.features.deltas import DeltaSettings, add_deltas
from spkrec.tools.common.mapping import add_tables, map_frames
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    add_tables(parser, "features", "features with deltas")
    parser.settings(DeltaSettings)


def run(args: Args) -> None:
    settings = from_args(DeltaSettings, args)
    map_frames(args, partial(add_deltas, settings=settings), settings=asdict(settings))
