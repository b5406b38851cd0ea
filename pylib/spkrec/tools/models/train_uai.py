"""Train adversarial invariance (UAI) on top of x-vectors. This needs PyTorch.

Example:
  spkrec train-uai xvector.mdl scp:feats.scp data/train/utt2spk uai.mdl

It learns to split each utterance's x-vector into a speaker code and a nuisance code. The model holds the
x-vector network too, unchanged, and leads from features to the speaker code. It takes the tables that
train-xvector takes. See also extract-xvectors.
"""

from spkrec.embedders.neural.baseline_settings import UaiSettings
from spkrec.tools.common.network_tools import add_training, open_network, run_training
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("xvector", "a model from train-xvector")
    add_training(parser, UaiSettings)


def run(args: Args) -> None:
    run_training(args, UaiSettings, open_network(args.xvector))
