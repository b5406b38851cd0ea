"""Compute PLP cepstra in Kaldi's style or HTK's.

Example:
  spkrec compute-plp --style=htk --num-ceps=19 --keep-c0=false --sample-frequency=8000 scp:wav.scp ark:plp.ark

Both styles use the power spectrum unless told otherwise. c0 is the log prediction error.
See also compute-features --feature=plp.
"""

from spkrec.features.plp import PlpSettings, plp
from spkrec.tools.common.audio_tools import add_audio_tables, map_feature
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    add_audio_tables(parser)
    parser.settings(PlpSettings)


def run(args: Args) -> None:
    map_feature(args, plp, from_args(PlpSettings, args), per_frame=True)
