"""Tiny ONNX networks with the inputs, outputs and metadata of the real ones, so tests need no download."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node as node

from spkrec.scoring.calibration import Calibration
from spkrec.system.folder import write_system
from spkrec.system.pretrained import pretrained_recogniser

SIZE = 24
FAMILIES = {
    "3d-speaker": (
        "x",
        "embedding",
        {"framework": "3d-speaker", "normalize_samples": "1", "feature_normalize_type": "global-mean"},
    ),
    "wespeaker": ("feats", "embs", {}),
    "nemo": ("audio_signal", "embs", {"framework": "nemo"}),
}


def _model(nodes, inputs, outputs, weights):
    def described(name, shape):
        return helper.make_tensor_value_info(
            name, TensorProto.INT64 if name == "sr" else TensorProto.FLOAT, shape
        )

    graph = helper.make_graph(
        nodes,
        "tiny",
        [described(*item) for item in inputs.items()],
        [described(*item) for item in outputs.items()],
        [numpy_helper.from_array(np.asarray(value, np.float32), name) for name, value in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)


def embedder_weights(seed=0):
    random = np.random.default_rng(seed)
    hidden, output = random.normal(size=(80, 128)) / 20, random.normal(size=(128, SIZE))
    return {"hidden": hidden, "output": output - output.mean(axis=0)}


def expected_embedding(frames, seed=0):
    """What `embedder` computes, in float64."""
    weights = embedder_weights(seed)
    return np.log(np.abs(frames @ weights["hidden"]).mean(axis=0) + 0.01) @ weights["output"]


def embedder(family="3d-speaker", seed=0):
    """It measures how far the frames spread in random directions, which tells voices apart a little."""
    source, result, metadata = FAMILIES[family]
    nodes = [
        node("MatMul", [source, "hidden"], ["projected"]),
        node("Abs", ["projected"], ["sizes"]),
        node("ReduceMean", ["sizes"], ["pooled"], axes=[1], keepdims=0),
        node("Add", ["pooled", "floor"], ["floored"]),
        node("Log", ["floored"], ["logs"]),
        node("MatMul", ["logs", "output"], [result]),
    ]
    model = _model(
        nodes, {source: ["N", "T", 80]}, {result: ["N", SIZE]}, embedder_weights(seed) | {"floor": 0.01}
    )
    helper.set_model_props(model, metadata)
    return model


def detector():
    """It takes any sound above −50 dB for speech."""
    nodes = [
        node("Mul", ["input", "input"], ["squares"]),
        node("ReduceMean", ["squares"], ["power"], axes=[1]),
        node("Add", ["power", "threshold"], ["total"]),
        node("Div", ["power", "total"], ["output"]),
        node("Identity", ["state"], ["stateN"]),
    ]
    inputs = {"input": ["N", "S"], "state": [2, "N", 128], "sr": []}
    return _model(nodes, inputs, {"output": ["N", 1], "stateN": [2, "N", 128]}, {"threshold": 1e-5})


def write_networks(folder):
    """A folder for SPKREC_NETWORKS, with wespeaker.onnx too."""
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    onnx.save(embedder(), folder / "campplus.onnx")
    onnx.save(embedder("wespeaker", seed=1), folder / "wespeaker.onnx")
    onnx.save(detector(), folder / "silero_vad.onnx")
    return folder


def write_tiny_system(folder):
    """A system of the tiny networks in SPKREC_NETWORKS, with a calibration made up to suit them."""
    calibration = Calibration(np.array([300.0]), -290.0)
    write_system(str(folder), replace(pretrained_recogniser("campplus"), calibration=calibration))
    return folder
