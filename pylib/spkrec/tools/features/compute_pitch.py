"""Compute each frame's log pitch period and pitch amplitude.

Example:
  spkrec compute-pitch --sample-frequency=8000 scp:wav.scp ark,t:-

The period, in seconds, is the position of the highest autocorrelation peak between --min-f0 and --max-f0.
The amplitude is its height, from 0 to 1. Of the spectrum's options, only the rate and --frame-shift apply.
See also compute-features --feature=pitch.
"""

from spkrec.features.pitch import PitchSettings, pitch
from spkrec.tools.common.audio_tools import add_audio_tables, map_feature
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    add_audio_tables(parser)
    parser.settings(PitchSettings)


def run(args: Args) -> None:
    map_feature(args, pitch, from_args(PitchSettings, args))
