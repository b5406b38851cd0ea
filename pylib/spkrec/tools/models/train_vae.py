"""Train a VAE-style model of utterances on features. This needs PyTorch.

Example:
  spkrec train-vae scp:feats.scp data/train/utt2spk vae.mdl

Its embedding is the mean of an utterance's latent vector, which moves the means of a Gaussian mixture and
also names the speaker. It takes the tables that train-xvector takes. See also extract-xvectors.
"""

from spkrec.embedders.neural.baseline_settings import VaeSettings
from spkrec.tools.common.network_tools import add_training, run_training
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    add_training(parser, VaeSettings)


def run(args: Args) -> None:
    run_training(args, VaeSettings)
