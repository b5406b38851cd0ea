"""Train a convolutional LSTM on filter banks. This needs PyTorch.

Example:
  spkrec compute-features --feature=fbank --num-mel-bins=32 --delta-order=0 scp:wav.scp ark,scp:f.ark,f.scp
  spkrec train-clstm scp:f.scp data/train/utt2spk clstm.mdl

Its embedding is the mean of unit vectors from overlapping windows of --max-chunk frames. It takes the tables
that train-xvector takes. See also extract-xvectors.
"""

from spkrec.embedders.neural.baseline_settings import ClstmSettings
from spkrec.tools.common.network_tools import add_training, run_training
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    add_training(parser, ClstmSettings)


def run(args: Args) -> None:
    run_training(args, ClstmSettings)
