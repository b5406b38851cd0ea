"""Turn audio into a pretrained network's embeddings.

Examples:
  spkrec extract-embeddings campplus scp:wav.scp ark,scp:embeddings.ark,embeddings.scp
  spkrec extract-embeddings --segments=segments --vad=false resnet34.onnx scp:wav.scp ark:embeddings.ark

It computes the features that the network's makers used, and keeps the speech as a system does. See also
train-backend, embed and extract-xvectors.
"""

from spkrec.features.augment import Augmentation
from spkrec.io.model_hub import DEFAULT_NETWORK
from spkrec.io.provenance import Step
from spkrec.system.networks import load_network
from spkrec.tools.common.audio_tools import add_audio_tables, map_audio
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("network", f"{DEFAULT_NETWORK}, or an ONNX file of 3D-Speaker's or WeSpeaker's")
    add_audio_tables(parser)
    parser.option("vad", True, "keep only the frames that the neural detector calls speech")
    parser.option(
        "int8", True, f"on the CPU, run {DEFAULT_NETWORK} in 8-bit integers; false is full precision"
    )
    parser.option("device", "cpu", "cuda needs onnxruntime-gpu and a GPU", choices=("cpu", "cuda"))
    parser.settings(Augmentation)


def run(args: Args) -> None:
    network = load_network(args.network, vad=args.vad, int8=args.int8 and args.device == "cpu")
    front_end, embedder = network.front_end, network.embedder
    embedder.load(args.device)
    map_audio(
        args,
        front_end.rate,
        front_end.analyse,
        lambda raw: embedder.embed(front_end.finish(raw), args.device),
        from_args(Augmentation, args),
        Step(args.tool, {"vad": args.vad}, network.path, network.checksum),
    )
