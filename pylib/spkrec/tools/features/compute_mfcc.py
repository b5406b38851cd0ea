"""Compute MFCCs in Kaldi's style or HTK's.

Examples:
  spkrec compute-mfcc --num-ceps=20 --num-mel-bins=30 scp:wav.scp ark,scp:mfcc.ark,mfcc.scp
  spkrec compute-mfcc --style=htk --segments=segments scp:wav.scp ark,t:-

Options have Kaldi's names and defaults, but there is no dither. See also compute-features.
"""

from spkrec.features.mfcc import CepstrumSettings, mfcc
from spkrec.tools.common.audio_tools import add_audio_tables, map_feature
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    add_audio_tables(parser)
    parser.settings(CepstrumSettings)


def run(args: Args) -> None:
    map_feature(args, mfcc, from_args(CepstrumSettings, args), per_frame=True)
