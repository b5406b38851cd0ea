"""Turn features into x-vectors.

Example:
  spkrec extract-xvectors xvector.mdl scp:feats.scp ark,scp:xvectors.ark,xvectors.scp

This runs on ONNX Runtime, and needs no PyTorch. See also train-xvector and train-backend.
"""

from typing import Any

from spkrec.embedders.neural.xvector import Network
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.errors import require
from spkrec.io.models import StoredModel, open_model
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("network", "a model from train-xvector")
    add_tables(parser, "features like those it trained on", "x-vectors")
    parser.option(
        "device", "cpu", "where to compute; cuda needs onnxruntime-gpu and a GPU", choices=("cpu", "cuda")
    )


def run(args: Args) -> None:
    network: StoredModel[Any] = open_model(args.network)
    embedder = network.model.exported if isinstance(network.model, Network) else network.model
    require(isinstance(embedder, OnnxEmbedder), f"{args.network}: not a network; make one with train-xvector")
    embedder.load(args.device)
    # A network listens across frames, so it needs them at the rate that it trained on.
    convert_table(
        args, lambda entries: embedder.extract(entries, args.device), network, must_agree=["subsample"]
    )
