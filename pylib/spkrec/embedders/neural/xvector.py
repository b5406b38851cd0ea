"""The x-vector network (Snyder and others, 2018): time-delay layers, statistics pooling and an affine layer.

Here are its weights, and their export to ONNX. Training ends with that export. Release 0.1.0 stored the
weights themselves, so its models are exported when they are first used.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np

from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.numerics.arrays import Array, Entry

VARIANCE_FLOOR = 1e-5
_OUTPUTS_PER_PIECE = 1024
_ANY_LENGTH = 1 << 40

# In ONNX's own text form. The loop sums the time-delay layers' outputs over pieces of the frames, so that any
# length is pooled exactly, in bounded memory. The first and last frames repeat, to give them a context.
_GRAPH = """
<ir_version: 8, opset_import: ["": 17], producer_name: "spkrec">
xvector (float[batch, frames, {dimension}] feats) => (float[batch, {size}] embedding)
<int64[6] margins = {{0, 0, {before}, 0, 0, {after}}}, int64[1] time = {{2}}, int64[1] one = {{1}},
 int64[1] stride = {{{stride}}}, int64[1] hop = {{{hop}}}, int64[1] reach = {{{reach}}},
 int64[1] width = {{{width}}}, float floor = {{{floor}}}>
{{
    columns = Transpose<perm = [0, 2, 1]>(feats)
    padded = Pad<mode = "edge">(columns, margins)

    length = Shape<start = 1, end = 2>(feats)
    last_frame = Sub(length, one)
    last_piece = Div(last_frame, hop)
    pieces = Add(last_piece, one)
    last_output = Div(last_frame, stride)
    outputs = Add(last_output, one)

    batch_size = Shape<end = 1>(feats)
    shape = Concat<axis = 0>(batch_size, width)
    zeros = ConstantOfShape(shape)
    sums, squares = Loop(pieces, , zeros, zeros) <body = add_piece
        (int64 piece, bool going, float[batch, {width}] sums_so_far, float[batch, {width}] squares_so_far)
        => (bool still_going, float[batch, {width}] new_sums, float[batch, {width}] new_squares)
    {{
        still_going = Identity(going)
        start = Mul(piece, hop)
        end = Add(start, reach)
        hidden0 = Slice(padded, start, end, time)
        {layers}
        squared = Mul(hidden{last}, hidden{last})
        piece_sums = ReduceSum<keepdims = 0>(hidden{last}, time)
        piece_squares = ReduceSum<keepdims = 0>(squared, time)
        new_sums = Add(sums_so_far, piece_sums)
        new_squares = Add(squares_so_far, piece_squares)
    }}>

    count = Cast<to = 1>(outputs)
    means = Div(sums, count)
    mean_squares = Div(squares, count)
    squared_means = Mul(means, means)
    variances = Sub(mean_squares, squared_means)
    floored = Max(variances, floor)
    deviations = Sqrt(floored)
    statistics = Concat<axis = 1>(means, deviations)
    embedding = Gemm(statistics, weights{last}, bias{last})
}}
"""
_TIME_DELAY_LAYER = """
        linear{0} = Conv<dilations = [{dilation}], strides = [{stride}]>(hidden{0}, weights{0}, bias{0})
        hidden{1} = Relu(linear{0})
"""


@dataclass(frozen=True)
class Layer:
    """y(t) = [x(s·t), x(s·t + d), ...]·W + b, over `taps` inputs, with the stride s and the dilation d."""

    weights: Array  # (taps × inputs, outputs), float32
    bias: Array
    taps: int = 1
    dilation: int = 1
    stride: int = 1

    @property
    def inputs(self) -> int:
        return len(self.weights) // self.taps

    @property
    def kernel(self) -> Array:
        """The weights as a convolution takes them: (outputs, inputs, taps)."""
        return self.weights.reshape(self.taps, self.inputs, -1).T


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]  # the last one follows the pooling

    @property
    def stride(self) -> int:
        return prod(layer.stride for layer in self.layers)

    @property
    def context(self) -> int:
        """The frames that one output of the time-delay layers sees."""
        frames = 1
        for layer in reversed(self.layers):
            frames = (frames - 1) * layer.stride + (layer.taps - 1) * layer.dilation + 1
        return frames

    @cached_property
    def exported(self) -> OnnxEmbedder:
        from onnx import numpy_helper, parser

        model = parser.parse_model(self._graph_text())
        for index, layer in enumerate(self.layers):
            weights = layer.weights if index == len(self.layers) - 1 else layer.kernel
            for name, array in ("weights", weights), ("bias", layer.bias):
                tensor = numpy_helper.from_array(array.astype(np.float32), f"{name}{index}")
                model.graph.initializer.append(tensor)
        return OnnxEmbedder(model.SerializeToString(), least_frames=1, most_frames=_ANY_LENGTH)

    def extract(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        return self.exported.extract(entries)

    def _graph_text(self) -> str:
        *time_delay, affine = self.layers
        hop = _OUTPUTS_PER_PIECE * self.stride
        layers = (
            _TIME_DELAY_LAYER.format(index, index + 1, dilation=layer.dilation, stride=layer.stride)
            for index, layer in enumerate(time_delay)
        )
        return _GRAPH.format(
            dimension=time_delay[0].inputs,
            width=len(time_delay[-1].bias),
            size=len(affine.bias),
            before=self.context // 2,
            after=(self.context - 1) // 2,
            stride=self.stride,
            hop=hop,
            reach=hop + self.context - 1,
            floor=f"{VARIANCE_FLOOR:f}",
            layers="".join(layers),
            last=len(time_delay),
        )
