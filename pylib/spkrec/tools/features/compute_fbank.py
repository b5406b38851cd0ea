"""Compute log mel filter banks in Kaldi's style or HTK's.

Example:
  spkrec compute-fbank --num-mel-bins=80 scp:wav.scp ark,scp:fbank.ark,fbank.scp

Options have Kaldi's names and defaults, but there is no dither. See also compute-mfcc and
extract-embeddings.
"""

from spkrec.features.fbank import FbankSettings, fbank
from spkrec.tools.common.audio_tools import add_audio_tables, map_feature
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    add_audio_tables(parser)
    parser.settings(FbankSettings)


def run(args: Args) -> None:
    map_feature(args, fbank, from_args(FbankSettings, args), per_frame=True)
