"""Turn features into x-vectors, or another trained network's embeddings.

Example:
  spkrec extract-xvectors xvector.mdl scp:feats.scp ark,scp:xvectors.ark,xvectors.scp

This runs on ONNX Runtime, and needs no PyTorch. See also train-xvector and train-backend.
"""

from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.network_tools import open_network
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("network", "a model from train-xvector, train-vae, train-clstm or train-uai")
    add_tables(parser, "features like those it trained on", "x-vectors")
    parser.option(
        "device", "cpu", "where to compute; cuda needs onnxruntime-gpu and a GPU", choices=("cpu", "cuda")
    )


def run(args: Args) -> None:
    network = open_network(args.network)
    embedder = network.model
    embedder.load(args.device)
    # A network listens across frames, so it needs them at the rate that it trained on.
    convert_table(
        args, lambda entries: embedder.extract(entries, args.device), network, must_agree=["subsample"]
    )
