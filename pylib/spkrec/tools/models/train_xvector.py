"""Train an x-vector network on features. This needs PyTorch.

Examples:
  spkrec train-xvector scp:feats.scp data/train/utt2spk xvector.mdl
  spkrec train-xvector --size=published --device=cuda scp:{feats,noisy,slow}.scp utt2spk xvector.mdl

Tables after the first hold copies from compute-features --augment or --speed. A key such as sp0.9-KEY
belongs to a new speaker, sp0.9-SPEAKER. Accuracy is logged on chunks of held-out utterances, whose copies do
not train either. The weights go in an ONNX file beside the model. See also extract-xvectors.
"""

from dataclasses import asdict

from spkrec.embedders.neural.xvector_settings import XvectorSettings
from spkrec.io.models import made_from
from spkrec.io.tables import Table
from spkrec.io.text import read_keys, read_map
from spkrec.numerics.devices import DeviceSettings, torch_device
from spkrec.pipeline.checkpoints import Checkpoints
from spkrec.tools.common.options import Args, Parser, from_args
from spkrec.tools.common.scoring_tools import add_lost


def configure(parser: Parser) -> None:
    parser.operand("rspecifiers", "tables of features, as scp:FILE", "+")
    parser.operand("utt2spk", "the utterances to train on, with their speakers")
    parser.operand("network", "the model to write")
    parser.settings(XvectorSettings)
    parser.settings(DeviceSettings)
    add_lost(parser)


def run(args: Args) -> None:
    settings, device = from_args(XvectorSettings, args), torch_device(from_args(DeviceSettings, args).device)
    from spkrec.pipeline.xvector_training import train_network  # PyTorch is now known to be there

    tables, checkpoints = list(map(Table, args.rspecifiers)), Checkpoints(args.network)
    speaker_of, lost = read_map(args.utt2spk, 1), read_keys(args.lost) | tables[0].lost.keys()
    network = train_network(tables, speaker_of, lost, settings, checkpoints, device)
    checkpoints.finish(network.exported, asdict(settings) | made_from(tables[0]))
