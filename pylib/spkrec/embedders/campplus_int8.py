"""CAM++ written again as a graph of 8-bit integers, with channels last from end to end.

ONNX Runtime's own quantiser leaves each dense layer's normalisation in floats, where it costs as much as the
products. Here relu(a·x + b) = a·(max(x, t) − t), with t = −b/a for a > 0: one maximum over bytes, with the
rest folded into the next weights. Each channel has a step of its own, which is folded into weights too.
"""

from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from spkrec.embedders.campplus_layers import CamPlusPlus, Convolution, DenseBlock, DenseLayer, Norm
from spkrec.numerics.arrays import Array
from spkrec.numerics.onnx_graphs import RUNTIME_DOMAIN, GraphBuilder

_BANDS = 80
_MIDDLE = 128
# Room for speech that goes further than the measured clips did.
_HEADROOM = 1.35
_LEAST_SHARE = 0.6
_DEVIATIONS = 6.0
# How much further a residual sum reaches than its terms.
_SUM_GROWTH = 1.3
_SEGMENT_FRAMES = 100


class Bytes(NamedTuple):
    """A tensor (..., channels) that stands for steps·(bytes − zero)."""

    name: str
    steps: Array
    zero: int


class Segments(NamedTuple):
    averaging: str  # (segments, frames): a segment's mean plus the utterance's
    rows: str  # (batch, frames): each frame's row among all the batch's segments


def _steps(reach: Array, levels: int) -> Array:
    """A channel that the measured clips hardly woke may still wake."""
    steps: Array = _HEADROOM * np.maximum(reach, _LEAST_SHARE * np.median(reach[reach > 0])) / levels
    return steps


def _reach(layer: Convolution) -> Array:
    reach: Array = np.maximum(layer.output_high, -layer.output_low)
    return reach


def _rectified_steps(layer: Convolution) -> Array:
    return _steps(layer.output_high, 255)


def _signed_steps(layer: Convolution) -> Array:
    return _steps(_reach(layer), _MIDDLE - 1)


def rounded_weights(weights: Array) -> tuple[Array, Array]:
    """int8 weights (outputs, inputs, *taps), and each output's step.

    Without VNNI, x86 adds two neighbouring inputs' products in 16 bits. No such pair of weights passes 128
    here, so nothing overflows, and every processor gets the same sums.
    """
    pairs = np.abs(weights[:, ::2] + weights[:, 1::2]).reshape(len(weights), -1).max(axis=1)
    singles = np.abs(weights).reshape(len(weights), -1).max(axis=1)
    steps = np.maximum(pairs, singles).clip(1e-6) / 127
    return np.rint(weights.T / steps).T.astype(np.int8), steps


def _per_input(weights: Array, values: Array) -> Array:
    return values.reshape(-1, *[1] * (weights.ndim - 2))


class _Graph(GraphBuilder):
    def convolve(
        self, source: Bytes, layer: Convolution, steps: Array, zero: int, floor: Array | int = 0
    ) -> Bytes:
        """The layer, on source.steps·(bytes − source.zero − floor). A `zero` of 0 rectifies the result."""
        taps = tuple(range(2, layer.weights.ndim))
        exact = ((layer.weights * _per_input(layer.weights, source.steps)).T / steps).T
        weights, weight_steps = rounded_weights(exact)
        # The bias takes up what the rounding of the weights does to an average input.
        mean, sums = layer.input_mean / source.steps, weights.sum(axis=taps, dtype=float)
        bias = (layer.bias / steps + exact.sum(axis=taps) @ mean) / weight_steps - sums @ (mean + floor)
        pads = [size // 2 * gap for size, gap in zip(weights.shape[2:], layer.dilations, strict=True)]
        name = self.add(
            "QLinearConv",
            *(source.name, 1.0, np.uint8(source.zero)),
            *(weights, weight_steps, np.int8(0)),
            *(1.0, np.uint8(zero)),
            np.rint(bias).astype(np.int32),
            domain=RUNTIME_DOMAIN,
            channels_last=1,
            strides=layer.strides,
            dilations=layer.dilations,
            pads=pads * 2,
        )
        return Bytes(name, steps, zero)

    def rectified(self, source: Bytes, layer: Convolution) -> Bytes:
        return self.convolve(source, layer, _rectified_steps(layer), 0)

    def normalised(self, source: Bytes, norm: Norm, layer: Convolution, steps: Array, zero: int) -> Bytes:
        """layer(relu(norm(source)))."""
        floor = -norm.shift / norm.scale / source.steps
        least = np.rint(floor + source.zero).clip(0, 255)
        name = self.add("Max", source.name, least.astype(np.uint8))
        floor = np.where(least > 0, least - source.zero, floor)
        return self.convolve(Bytes(name, source.steps * norm.scale, source.zero), layer, steps, zero, floor)

    def first_layer(self, frames: str, layer: Convolution) -> Bytes:
        """In floats: it is small, and rounding the frames would cost more than any other rounding."""
        steps = _rectified_steps(layer)
        image = self.add("Unsqueeze", frames, [1])
        maps = self.add("Conv", image, (layer.weights.T / steps).T, layer.bias / steps, pads=[1] * 4)
        maps = self.add("Relu", maps)
        maps = self.add("Transpose", maps, perm=[0, 2, 3, 1])
        return Bytes(self.add("QuantizeLinear", maps, 1.0, np.uint8(0)), steps, 0)

    def residual(self, source: Bytes, first: Convolution, second: Convolution, beside: Bytes) -> Bytes:
        """relu(second(relu(first(source))) + beside), in the steps of `beside`."""
        main = self.convolve(self.rectified(source, first), second, 2 * beside.steps, _MIDDLE)
        widening = 2.0 if beside.zero else 1.0
        name = self.add(
            "QLinearAdd",
            *(main.name, 2.0, np.uint8(_MIDDLE)),
            *(beside.name, widening, np.uint8(beside.zero)),
            *(1.0, np.uint8(0)),
            domain=RUNTIME_DOMAIN,
        )
        return Bytes(name, beside.steps, 0)

    def head(self, frames: str, layers: list[Convolution]) -> Bytes:
        """(batch, frames, bands, channels), where the original has (batch, channels, bands, frames)."""
        layers = [
            layer._replace(weights=layer.weights.swapaxes(2, 3), strides=layer.strides[::-1])
            for layer in layers
        ]
        maps = self.first_layer(frames, layers[0])
        for start in (1, 6):
            first, second, shortcut, third, fourth = layers[start : start + 5]
            steps = _steps(
                _SUM_GROWTH * np.max([_reach(second), _reach(shortcut), _reach(fourth)], axis=0), 255
            )
            beside = self.convolve(maps, shortcut, 2 * steps, _MIDDLE)._replace(steps=steps)
            maps = self.residual(maps, first, second, beside)
            maps = self.residual(maps, third, fourth, maps)
        return self.rectified(maps, layers[-1])

    def tdnn(self, maps: Bytes, layer: Convolution, steps: Array) -> Bytes:
        channels = len(maps.steps)
        order = np.arange(layer.weights.shape[1]).reshape(channels, -1).T.ravel()
        source = Bytes(self.add("Reshape", maps.name, [0, 0, -1]), np.resize(maps.steps, len(order)), 0)
        reordered = layer._replace(weights=layer.weights[:, order], input_mean=layer.input_mean[order])
        result = self.convolve(source, reordered, steps, _MIDDLE)
        return result._replace(name=self.add("Max", result.name, np.uint8(_MIDDLE)))

    def segments(self, frames: str) -> Segments:
        shape = self.add("Shape", frames)
        batch, count = (self.add("Range", 0, self.add("Gather", shape, axis), 1) for axis in (0, 1))
        segment = self.add("Div", count, _SEGMENT_FRAMES)
        total = self.add("Add", self.add("Gather", segment, -1), 1)
        members = self.add("Equal", self.add("Unsqueeze", self.add("Range", 0, total, 1), [1]), segment)
        members = self.add("Cast", members, to=TensorProto.FLOAT)
        within = self.add("Div", members, self.add("ReduceSum", members, [1]))
        overall = self.add("Reciprocal", self.add("ReduceSum", members))
        firsts = self.add("Unsqueeze", self.add("Mul", batch, total), [1])
        return Segments(self.add("Add", within, overall), self.add("Add", firsts, segment))

    def dense_layer(self, source: Bytes, layer: DenseLayer, steps: Array, segments: Segments) -> str:
        """The new channels, in `steps`. The gate is computed once for each segment, not for each frame."""
        hidden = self.normalised(source, layer.norm, layer.bottleneck, _rectified_steps(layer.bottleneck), 0)
        context = self.add("MatMul", segments.averaging, self.add("Cast", hidden.name, to=TensorProto.FLOAT))
        context = self.add("Reshape", context, [-1, len(hidden.steps)])
        squeeze, excite = layer.squeeze, layer.excite
        gate = self.add(
            "Relu", self.add("Gemm", context, (squeeze.weights[:, :, 0] * hidden.steps).T, squeeze.bias)
        )
        gate = self.add("Sigmoid", self.add("Gemm", gate, excite.weights[:, :, 0].T, excite.bias))
        local = self.convolve(hidden, layer.local, _signed_steps(layer.local), _MIDDLE)
        gates = self.add("Gather", self.add("Mul", gate, local.steps / steps), segments.rows)
        gated = self.add("Mul", self.add("DequantizeLinear", local.name, 1.0, np.uint8(_MIDDLE)), gates)
        return self.add("QuantizeLinear", gated, 1.0, np.uint8(_MIDDLE))

    def statistics(self, source: Bytes, layer: Convolution, norm: Norm) -> str:
        """The output layer, on each channel's mean and unbiased deviation."""
        frames = self.add("Cast", source.name, to=TensorProto.FLOAT)
        count = self.add("Cast", self.add("Shape", frames, start=1, end=2), to=TensorProto.FLOAT)
        mean = self.add("ReduceMean", frames, [1])
        centred = self.add("Sub", frames, mean)
        squares = self.add("ReduceSum", self.add("Mul", centred, centred), [1])
        deviation = self.add("Sqrt", self.add("Div", squares, self.add("Sub", count, 1.0)))
        both = self.add("Flatten", self.add("Concat", mean, deviation, axis=2))
        weights = (layer.weights[:, :, 0] * np.tile(source.steps, 2)).T * norm.scale
        return self.add("Gemm", both, weights, layer.bias * norm.scale + norm.shift)


def _block_steps(block: DenseBlock) -> Array:
    """For all of a block's channels. Its last normalisation knows how they spread in training."""
    steps: Array = (np.abs(block.norm.mean) + _DEVIATIONS * block.norm.deviation) / (_MIDDLE - 1)
    return steps


def int8_graph(network: CamPlusPlus) -> bytes:
    graph, source = _Graph(), "frames"
    all_steps = list(map(_block_steps, network.blocks))
    frames = graph.tdnn(
        graph.head(source, network.head), network.tdnn, all_steps[0][: len(network.tdnn.bias)]
    )
    segments = graph.segments(frames.name)
    for block, steps, next_steps in zip(network.blocks, all_steps, [*all_steps[1:], None], strict=True):
        for layer in block.layers:
            width = len(frames.steps) + len(layer.local.bias)
            added = graph.dense_layer(frames, layer, steps[len(frames.steps) : width], segments)
            frames = Bytes(graph.add("Concat", frames.name, added, axis=2), steps[:width], _MIDDLE)
        last = block.transition
        if next_steps is None:
            frames = graph.normalised(frames, block.norm, last, _rectified_steps(last), 0)
        else:
            frames = graph.normalised(frames, block.norm, last, next_steps[: len(last.bias)], _MIDDLE)
    result = graph.statistics(frames, network.output, network.output_norm)
    return graph.finish(source, ["batch", "frames", _BANDS], result)
