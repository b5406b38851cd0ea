"""Compute spectral subband centroids, in Hz.

Example:
  spkrec compute-ssc --num-mel-bins=26 --low-freq=0 scp:wav.scp ark:ssc.ark

With these options, on 16 kHz audio, it agrees with python_speech_features' ssc, but for that library's padded
last frame. The window is rectangular unless one is named. See also compute-features --feature=ssc.
"""

from spkrec.features.spectrum import SpectrumSettings
from spkrec.features.ssc import ssc
from spkrec.tools.common.audio_tools import add_audio_tables, map_feature
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    add_audio_tables(parser)
    parser.settings(SpectrumSettings)


def run(args: Args) -> None:
    map_feature(args, ssc, from_args(SpectrumSettings, args))
