"""Train an x-vector network on features. This needs PyTorch.

Examples:
  spkrec train-xvector scp:feats.scp data/train/utt2spk xvector.mdl
  spkrec train-xvector --size=published --device=cuda scp:{feats,noisy,slow}.scp utt2spk xvector.mdl

Tables after the first hold copies from compute-features --augment or --speed. A key such as sp0.9-KEY
belongs to a new speaker, sp0.9-SPEAKER. Accuracy is logged on chunks of held-out utterances, whose copies do
not train either. The weights go in an ONNX file beside the model. See also extract-xvectors.
"""

from spkrec.embedders.neural.xvector_settings import XvectorSettings
from spkrec.tools.common.network_tools import add_training, run_training
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    add_training(parser, XvectorSettings)


def run(args: Args) -> None:
    run_training(args, XvectorSettings)
