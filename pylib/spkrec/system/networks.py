"""Pretrained networks, from a name or a file to a front end and an embedder."""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import onnx

from spkrec.backends.transforms import unit_length
from spkrec.corpora.synthetic import Voice, speak
from spkrec.embedders.campplus_int8 import int8_graph
from spkrec.embedders.campplus_layers import Activity, read_campplus
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.errors import SpkrecError, error_context, require
from spkrec.features.network_front_end import NetworkFrontEnd
from spkrec.features.silero_graph import whole_recording_graph
from spkrec.features.speech_detector import RATE, SpeechDetector
from spkrec.io.audio import FULL_SCALE
from spkrec.io.model_hub import DEFAULT_NETWORK, DETECTOR, find_network
from spkrec.io.onnx_files import input_shapes, read_onnx
from spkrec.numerics.arrays import Array

DEFAULT_FACTS = os.path.join(os.path.dirname(__file__), "campplus.npz")
_LEAST_COSINE = 0.98
# How rewriting fails on a graph that only resembles the known one. The file's own graph is then used.
_MISFITS = (SpkrecError, ArithmeticError, LookupError, TypeError, ValueError)
_FAMILIES = "spkrec takes 3D-Speaker's and WeSpeaker's embedding networks"


class Pretrained(NamedTuple):
    front_end: NetworkFrontEnd
    embedder: OnnxEmbedder
    path: str
    checksum: int  # of that file
    is_default: bool  # it computes what the default network does, whatever its name and bytes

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
    """With a graph that takes whole recordings, if one can be made that agrees with the file's."""
    path = find_network(DETECTOR)
    with error_context(path):
        content, model = read_onnx(path)
        inputs = sorted(input_shapes(model))
        require(
            inputs == ["input", "sr", "state"],
            f"a network of another kind: it takes {', '.join(inputs)}, not Silero VAD 5's input, sr, state",
        )
        random = np.random.default_rng(0)
        babble = [FULL_SCALE * speak(Voice.draw(random), 0.5, random)]
        detector = SpeechDetector(content)
        expected = detector.probabilities(babble)
        with suppress(*_MISFITS):
            if graph := whole_recording_graph(model):
                faster = SpeechDetector(graph)
                if np.allclose(faster.probabilities(babble), expected, atol=1e-3):
                    return faster
    return detector


class DefaultNetwork(NamedTuple):
    """What is known of the default network. utils/measure_campplus.py writes it."""

    activity: Activity
    frames: Array  # of a synthetic voice
    embedding: Array  # of those frames

    @classmethod
    def read(cls) -> "DefaultNetwork":
        with np.load(DEFAULT_FACTS) as stored:
            arrays = {name: array.astype(np.float32) for name, array in stored.items()}
        return cls(
            Activity(*(arrays[name] for name in Activity._fields)), arrays["frames"], arrays["embedding"]
        )

    def is_computed_by(self, embedder: OnnxEmbedder) -> bool:
        found = embedder.embed(self.frames)
        is_same_size = found.shape == self.embedding.shape
        return is_same_size and float(unit_length(found) @ unit_length(self.embedding)) > _LEAST_COSINE

    def in_8_bits(self, model: onnx.ModelProto) -> OnnxEmbedder | None:
        """None unless the model is the default network."""
        with suppress(*_MISFITS), np.errstate(all="ignore"):
            if layers := read_campplus(model, self.activity):
                embedder = OnnxEmbedder(int8_graph(layers))
                return embedder if self.is_computed_by(embedder) else None
        return None


def load_network(network: str = DEFAULT_NETWORK, *, vad: bool = True, int8: bool = True) -> Pretrained:
    """`network` is the default one's name, or an ONNX file.

    Without `vad`, every frame is embedded. Only the default network has an `int8` form.
    """
    require(
        network == DEFAULT_NETWORK or os.path.exists(network),
        f"{network}: no such file; a network is an ONNX file, or the name {DEFAULT_NETWORK}",
    )
    path, default = find_network(network) if network == DEFAULT_NETWORK else network, DefaultNetwork.read()
    with error_context(path):
        content, model = read_onnx(path)
        front_end, embedder = _front_end(model), OnnxEmbedder(content)
        if int8 and (quantised := default.in_8_bits(model)):
            embedder, is_default = quantised, True
        elif front_end.num_mel_bins == default.frames.shape[1]:
            is_default = default.is_computed_by(embedder)
        else:
            embedder.load()
            is_default = False
    front_end = replace(front_end, detector=load_detector() if vad else None)
    return Pretrained(front_end, embedder, path, zlib.crc32(content), is_default)
