"""Silero VAD 5 written again, to take all the steps of a recording in one run.

Its own graph takes 32 ms at a time, and spends most of each run on shapes and branches. Only its LSTM looks
from one step to the next, so everything before that is a few matrix products over all steps.
"""

import numpy as np
import onnx

from spkrec.features.speech_detector import CONTEXT_SAMPLES, STATE_SIZE, STEP_SAMPLES
from spkrec.numerics.arrays import Array
from spkrec.numerics.onnx_graphs import GraphBuilder, nested_graphs, weights_of

_HOP = 128
_SPECTRA = 4
# The Fourier basis, the encoder's four layers and the output, for 16 kHz.
_KERNELS = [(258, 1, 256), (128, 129, 3), (64, 128, 3), (64, 64, 3), (128, 64, 3), (1, 128, 1)]
_STRIDES = (1, 2, 2, 1)
_LSTM_PARTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
# PyTorch's gates are input, forget, cell, output; ONNX's are input, output, forget, cell.
_GATE_ORDER = [0, 3, 1, 2]


def _lstm_weights(graph: onnx.GraphProto, weights: dict[str, Array]) -> list[Array] | None:
    """As ONNX's LSTM takes them. Some copies of the network hold them so, and others as PyTorch does."""
    for node in (node for part in nested_graphs(graph) for node in part.node):
        if node.op_type == "LSTM" and all(name in weights for name in node.input[1:4]):
            return [weights[name] for name in node.input[1:4]]
    named = {name.rpartition(".")[2]: array for name, array in weights_of(graph).items()}
    if not all(part in named for part in _LSTM_PARTS):
        return None
    inputs, recurrent, *biases = (
        np.concatenate([np.split(named[part], 4)[gate] for gate in _GATE_ORDER]) for part in _LSTM_PARTS
    )
    return [inputs[None], recurrent[None], np.concatenate(biases)[None]]


def _as_matrix(kernel: Array, length: int, stride: int) -> Array:
    """A padded convolution of three taps, from (length · inputs) to (positions · outputs)."""
    starts = range(0, length, stride)
    matrix = np.zeros((length + 2, kernel.shape[1], len(starts), len(kernel)), np.float32)
    for position, start in enumerate(starts):
        matrix[start : start + 3, :, position] = kernel.T
    return matrix[1:-1].reshape(length * kernel.shape[1], -1)


def _rebuilt(layers: list[list[Array]], lstm: list[Array]) -> bytes:
    graph, source = GraphBuilder(), "steps"
    (basis, *_), *encoder, (output_kernel, output_bias) = layers
    padded = graph.add("Pad", source, [0, 0, 0, 0, 0, CONTEXT_SAMPLES], mode="reflect")
    hops = graph.add("Reshape", padded, [0, 0, _SPECTRA + 1, _HOP])
    halves = [graph.add("Slice", hops, [start], [start + _SPECTRA], [2]) for start in (0, 1)]
    windows = graph.add("Concat", *halves, axis=3)
    real, imaginary = (graph.add("MatMul", windows, part.T) for part in np.split(basis[:, 0], 2))
    power = graph.add("Add", graph.add("Mul", real, real), graph.add("Mul", imaginary, imaginary))
    hidden, length = graph.add("Reshape", graph.add("Sqrt", power), [0, 0, -1]), _SPECTRA
    for (kernel, bias), stride in zip(encoder, _STRIDES, strict=True):
        product = graph.add("MatMul", hidden, _as_matrix(kernel, length, stride))
        length = -(-length // stride)
        hidden = graph.add("Relu", graph.add("Add", product, np.tile(bias, length)))
    hidden = graph.add("Relu", graph.add("LSTM", hidden, *lstm, hidden_size=STATE_SIZE))
    logits = graph.add("Add", graph.add("MatMul", hidden, output_kernel[0]), output_bias)
    result = graph.add("Squeeze", graph.add("Sigmoid", logits), [1, 3])
    return graph.finish(source, ["steps", "rows", CONTEXT_SAMPLES + STEP_SAMPLES], result)


def whole_recording_graph(model: onnx.ModelProto) -> bytes | None:
    """From (steps, rows, samples) to probabilities (steps, rows). None if the network is of another build."""
    weights = weights_of(model.graph)
    for graph in nested_graphs(model.graph):
        nodes = [node for node in graph.node if node.op_type == "Conv"]
        layers = [[weights[name] for name in node.input[1:] if name in weights] for node in nodes]
        if [layer[0].shape for layer in layers if layer] == _KERNELS and (
            lstm := _lstm_weights(graph, weights)
        ):
            return _rebuilt(layers, lstm)
    return None
