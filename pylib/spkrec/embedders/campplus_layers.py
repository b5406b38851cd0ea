"""CAM++ (Wang and others, 2023) as layers, read from its ONNX graph.

head      a convolution over frequency and time, four residual blocks, and another convolution
tdnn      a convolution over time that halves the frame rate
3 blocks  dense layers that each append 32 channels, and then a transition that halves the channels
output    the mean and deviation over time, and an affine layer
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import onnx

from spkrec.numerics.arrays import Array
from spkrec.numerics.onnx_graphs import attributes_of, weights_of
from spkrec.numerics.onnx_session import Session

_HEAD_CONVOLUTIONS = 12
_DENSE_LAYERS = (12, 24, 16)
_NORMS = sum(count + 1 for count in _DENSE_LAYERS) + 1
# The share of clips in which a channel stays within its recorded range.
_PERCENTILE = 90


class Activity(NamedTuple):
    """What speech does to the channels of every convolution, end to end in the graph's order."""

    input_means: Array
    output_lows: Array
    output_highs: Array


class Convolution(NamedTuple):
    weights: Array  # (outputs, inputs, *taps)
    bias: Array
    strides: list[int]
    dilations: list[int]
    input_mean: Array
    output_low: Array
    output_high: Array


class Norm(NamedTuple):
    """Batch normalisation: scale·x + shift. `mean` and `deviation` are those of x in training."""

    scale: Array
    shift: Array
    mean: Array
    deviation: Array


class DenseLayer(NamedTuple):
    """local(h) · sigmoid(excite(relu(squeeze(context of h)))), where h = relu(bottleneck(relu(norm(x))))."""

    norm: Norm
    bottleneck: Convolution
    local: Convolution
    squeeze: Convolution
    excite: Convolution


class DenseBlock(NamedTuple):
    layers: list[DenseLayer]
    norm: Norm
    transition: Convolution


class CamPlusPlus(NamedTuple):
    head: list[Convolution]
    tdnn: Convolution
    blocks: list[DenseBlock]
    output: Convolution
    output_norm: Norm


def _nodes(model: onnx.ModelProto, operator: str) -> list[onnx.NodeProto]:
    return [node for node in model.graph.node if node.op_type == operator]


def measure_activity(model: onnx.ModelProto, clips: Iterable[Array]) -> Activity:
    """From each clip's frames."""
    nodes, tapped = _nodes(model, "Conv"), onnx.ModelProto()
    names = list(dict.fromkeys(name for node in nodes for name in (node.input[0], node.output[0])))
    tapped.CopyFrom(model)
    del tapped.graph.output[:]
    tapped.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = Session(tapped.SerializeToString())
    means, lows, highs = [], [], []
    for frames in clips:
        tensors = session.run({session.input_names[0]: frames[None]})
        rows = {name: part.reshape(part.shape[1], -1) for name, part in zip(names, tensors, strict=True)}
        means.append(np.hstack([rows[node.input[0]].mean(axis=1) for node in nodes]))
        lows.append(np.hstack([rows[node.output[0]].min(axis=1) for node in nodes]))
        highs.append(np.hstack([rows[node.output[0]].max(axis=1) for node in nodes]))
    low, high = np.percentile(lows, 100 - _PERCENTILE, axis=0), np.percentile(highs, _PERCENTILE, axis=0)
    return Activity(np.mean(means, axis=0), low, high)


def _convolution(node: onnx.NodeProto, weights: dict[str, Array], *activity: Array) -> Convolution:
    kernel, attributes = weights[node.input[1]], attributes_of(node)
    bias = weights[node.input[2]] if len(node.input) > 2 else np.zeros(len(kernel))
    ones = [1] * (kernel.ndim - 2)
    return Convolution(
        kernel, bias, attributes.get("strides", ones), attributes.get("dilations", ones), *activity
    )


def _norm(node: onnx.NodeProto, weights: dict[str, Array]) -> Norm:
    gain, bias, mean, variance = (weights[name].astype(float) for name in node.input[1:])
    deviation = np.sqrt(variance + attributes_of(node).get("epsilon", 1e-5))
    return Norm(gain / deviation, bias - mean * gain / deviation, mean, deviation)


def read_campplus(model: onnx.ModelProto, activity: Activity) -> CamPlusPlus | None:
    """None unless the graph has the sizes of the one whose activity was measured.

    Layers are known by their order alone, since exporters differ in names and in the nodes between.
    """
    conv_nodes, norm_nodes = _nodes(model, "Conv"), _nodes(model, "BatchNormalization")
    if len(norm_nodes) != _NORMS:
        return None
    weights = weights_of(model.graph)
    if not all(name in weights for node in conv_nodes + norm_nodes for name in node.input[1:]):
        return None
    output_ends, input_ends = np.cumsum([weights[node.input[1]].shape[:2] for node in conv_nodes], axis=0).T
    if (input_ends[-1], output_ends[-1]) != (len(activity.input_means), len(activity.output_lows)):
        return None
    shares = map(np.split, activity, (input_ends[:-1], output_ends[:-1], output_ends[:-1]))
    convolutions = (_convolution(node, weights, *own) for node, *own in zip(conv_nodes, *shares, strict=True))
    norms = (_norm(node, weights) for node in norm_nodes)

    def take(count: int) -> list[Convolution]:
        return [next(convolutions) for _ in range(count)]

    head, tdnn = take(_HEAD_CONVOLUTIONS), next(convolutions)
    blocks = [
        DenseBlock([DenseLayer(next(norms), *take(4)) for _ in range(count)], next(norms), next(convolutions))
        for count in _DENSE_LAYERS
    ]
    return CamPlusPlus(head, tdnn, blocks, next(convolutions), next(norms))
