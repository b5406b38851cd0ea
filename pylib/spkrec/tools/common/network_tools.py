"""Tools that train a network, or run one."""

from dataclasses import asdict, replace
from typing import Any

from spkrec.embedders.neural.training_settings import TrainingSettings
from spkrec.embedders.neural.xvector import Network
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.errors import require
from spkrec.io.models import StoredModel, made_from, open_model
from spkrec.io.tables import Table
from spkrec.io.text import read_keys, read_map
from spkrec.numerics.devices import DeviceSettings, torch_device
from spkrec.pipeline.checkpoints import Checkpoints
from spkrec.pipeline.chunks import training_set
from spkrec.tools.common.options import Args, Parser, from_args
from spkrec.tools.common.scoring_tools import add_lost


def add_training(parser: Parser, settings_class: type[TrainingSettings]) -> None:
    parser.operand("rspecifiers", "tables of features, as scp:FILE", "+")
    parser.operand("utt2spk", "the utterances to train on, with their speakers")
    parser.operand("network", "the model to write")
    parser.settings(settings_class)
    parser.settings(DeviceSettings)
    add_lost(parser)


def run_training(
    args: Args, settings_class: type[TrainingSettings], base: StoredModel[OnnxEmbedder] | None = None
) -> None:
    """The settings' class tells which network to train. A UAI builds on the network `base`."""
    settings, device = from_args(settings_class, args), torch_device(from_args(DeviceSettings, args).device)
    from spkrec.pipeline.network_training import (  # PyTorch is now known to be there
        TrainingRun,
        train_network,
    )

    tables, checkpoints = list(map(Table, args.rspecifiers)), Checkpoints(args.network)
    if base:
        base.require_fits(tables[0], ["subsample"])
    lost = read_keys(args.lost) | tables[0].lost.keys()
    run = TrainingRun(training_set(tables, read_map(args.utt2spk, 1), lost, settings), checkpoints, device)
    network = train_network(settings, run, base.model if base else None)
    checkpoints.finish(network, asdict(settings) | made_from(tables[0]))


def open_network(name: str) -> StoredModel[OnnxEmbedder]:
    stored: StoredModel[Any] = open_model(name)
    embedder = stored.model.exported if isinstance(stored.model, Network) else stored.model
    require(isinstance(embedder, OnnxEmbedder), f"{name}: not a network; make one with train-xvector")
    return replace(stored, model=embedder)
