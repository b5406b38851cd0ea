"""Pretrained networks, from a name or a file to a front end and an embedder."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import onnx

from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.errors import error_context, require
from spkrec.features.network_front_end import NetworkFrontEnd
from spkrec.features.speech_detector import RATE, SpeechDetector
from spkrec.io.model_hub import find_network
from spkrec.io.onnx_files import input_shapes, read_onnx
from spkrec.numerics.arrays import Array

DEFAULT_NETWORK, DETECTOR = "campplus", "silero_vad"
_FAMILIES = "spkrec takes 3D-Speaker's and WeSpeaker's embedding networks"


class Pretrained(NamedTuple):
    front_end: NetworkFrontEnd
    embedder: OnnxEmbedder

    def embed(self, utterances: Sequence[Array]) -> Array:
        """(utterances, size), from samples at 16 kHz on the 16-bit scale, on the calling thread."""
        return np.array([self.embedder.embed(frames) for frames in self.front_end.extract(utterances)])


def _front_end(model: onnx.ModelProto) -> NetworkFrontEnd:
    """The one that the network's makers trained it with."""
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    shapes, outputs = input_shapes(model), [item.name for item in model.graph.output]
    has_wespeakers_names = [*shapes, *outputs] == ["feats", "embs"]
    family = metadata.get("framework", "wespeaker" if has_wespeakers_names else "").lower()
    require(family != "nemo", f"it is a NeMo network, which needs other features; {_FAMILIES}")
    found = f"it takes {', '.join(shapes)} and gives {', '.join(outputs)}"
    require(
        family in ("3d-speaker", "wespeaker"),
        f"a network of another kind: {found}; {_FAMILIES}, told by the metadata `framework` "
        "or by the names feats and embs",
    )
    shape = next(iter(shapes.values()), [])
    require(
        len(shapes) == 1 and len(shape) == 3 and not shape[1],
        f"a network of another kind: {found}, and not one input of (batch, any number of frames, bands)",
    )
    rate = metadata.get("sample_rate", str(RATE))
    require(rate == str(RATE), f"it is for audio at {rate} Hz, and only networks for {RATE} Hz are taken")
    normalisation = metadata.get("feature_normalize_type", "global-mean")
    require(normalisation in ("", "global-mean"), f"its feature_normalize_type, {normalisation}, is unknown")
    is_wespeaker = family == "wespeaker"
    return NetworkFrontEnd(
        num_mel_bins=shape[2] or 80,
        window_type="hamming" if is_wespeaker else "povey",
        unit_samples=metadata.get("normalize_samples", "0" if is_wespeaker else "1") == "1",
        subtract_mean=is_wespeaker or bool(normalisation),
        detector=None,
    )


def load_detector() -> SpeechDetector:
    path = find_network(DETECTOR)
    with error_context(path):
        content, model = read_onnx(path)
        inputs = sorted(input_shapes(model))
        require(
            inputs == ["input", "sr", "state"],
            f"a network of another kind: it takes {', '.join(inputs)}, not Silero VAD 5's input, sr, state",
        )
        detector = SpeechDetector(content)
        detector.probabilities([np.zeros(RATE // 10)])
    return detector


def load_network(network: str = DEFAULT_NETWORK, *, vad: bool = True) -> Pretrained:
    """`network` is the default one's name, or an ONNX file. Without `vad`, every frame is embedded."""
    require(
        network == DEFAULT_NETWORK or os.path.exists(network),
        f"{network}: no such file; a network is an ONNX file, or the name {DEFAULT_NETWORK}",
    )
    path = find_network(network) if network == DEFAULT_NETWORK else network
    with error_context(path):
        content, model = read_onnx(path)
        front_end, embedder = _front_end(model), OnnxEmbedder(content)
        embedder.embed(np.random.default_rng(0).normal(size=(50, front_end.num_mel_bins)))
    return Pretrained(replace(front_end, detector=load_detector() if vad else None), embedder)
