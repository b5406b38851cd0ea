"""A CLSTM-style network, after Kumar and others (2018), without their keyword branch. This needs PyTorch.

An LSTM reads a convolution's maps of a short window of filter banks, and dense layers name the speaker from
its mean output. An utterance's embedding is the mean of its windows' unit vectors.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from spkrec.embedders.neural.baseline_settings import ClstmSettings
from spkrec.embedders.neural.layers import Standardise, export_layers
from spkrec.embedders.neural.trainer import Objective, Progress, classify, has_bfloat16, warm_up_and_cosine
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.errors import require
from spkrec.numerics.arrays import Array
from spkrec.numerics.devices import to_host
from spkrec.numerics.onnx_graphs import GraphBuilder

_KERNEL = 5
_POOL = (2, 4)  # in time, and in frequency
_WIDTH = 256
_DROPOUT = (0.4, 0.2, 0.3)
_WINDOWS_PER_FRAME = 4  # in extraction, where they overlap
_ONNX_GATE_ORDER = [0, 3, 1, 2]  # input, output, forget and cell, as PyTorch numbers them


class Clstm(nn.Module):
    def __init__(self, sample: Array, speakers: int, settings: ClstmSettings) -> None:
        """`sample` holds frames of the training set."""
        super().__init__()
        self._settings, least = settings, _KERNEL + _POOL[1] - 1
        require(
            sample.shape[1] >= least, f"the CLSTM needs frames of {least} dimensions, not {sample.shape[1]}"
        )
        bands = (sample.shape[1] - _KERNEL + 1) // _POOL[1]
        first, second, last = (nn.Dropout(rate * settings.dropout) for rate in _DROPOUT)
        self.standardise = Standardise(sample)
        self.convolution = nn.Conv2d(1, settings.filters, _KERNEL)
        self.lstm = nn.LSTM(bands * settings.filters, settings.cells)
        self.dense = nn.Sequential(
            nn.BatchNorm1d(settings.cells),
            first,
            nn.Linear(settings.cells, _WIDTH),
            nn.ReLU(),
            second,
            nn.Linear(_WIDTH, _WIDTH),
        )
        self.classifier = nn.Sequential(nn.ReLU(), last, nn.Linear(_WIDTH, speakers))

    def forward(self, windows: Tensor) -> Tensor:
        """The second dense layer, before its ReLU, for each of (count, time, D)."""
        images = self.standardise(windows)[..., None].permute(0, 3, 1, 2)  # channels last, which is quicker
        is_reduced = self._settings.bfloat16 and has_bfloat16(windows.device)
        with torch.autocast(windows.device.type, torch.bfloat16, is_reduced):
            maps = functional.max_pool2d(self.convolution(images), _POOL).relu()
            outputs, _ = self.lstm(maps.permute(2, 0, 3, 1).flatten(2))
        vectors: Tensor = self.dense(outputs.float().mean(dim=0))
        return vectors

    def loss(self, progress: Progress, windows: Tensor, speakers: Tensor) -> tuple[Tensor, Tensor]:
        return classify(self.classifier(self(windows)), speakers)

    def objectives(self) -> list[Objective]:
        optimiser = torch.optim.Adam(self.parameters(), self._settings.learning_rate, fused=True)
        return [Objective(self.loss, optimiser, warm_up_and_cosine)]

    def _gates(self, name: str) -> Array:
        values = to_host(self.lstm.get_parameter(f"{name}_l0"))
        return values.reshape(4, -1)[_ONNX_GATE_ORDER].reshape(1, *values.shape)

    def _export_windows(self, graph: GraphBuilder, frames: str) -> str:
        """(batch × windows, 1, time, D). The last window ends with the last frame."""
        length = self._settings.max_chunk
        hop = length // _WINDOWS_PER_FRAME
        count = graph.add("Squeeze", graph.add("Shape", frames, start=1, end=2))
        last = graph.add("Sub", count, length)
        starts = graph.add("Min", graph.add("Range", 0, graph.add("Add", last, hop), hop), last)
        times = graph.add("Add", graph.add("Unsqueeze", starts, [1]), np.arange(length))
        windows = graph.add("Gather", frames, times, axis=1)
        return graph.add("Reshape", windows, [-1, 1, length, len(self.standardise.mean)])

    def exported(self) -> OnnxEmbedder:
        graph, cells = GraphBuilder(), self._settings.cells
        windows = self._export_windows(graph, export_layers(graph, "feats", [self.standardise]))
        maps = graph.add("Conv", windows, to_host(self.convolution.weight), to_host(self.convolution.bias))
        maps = graph.add("Relu", graph.add("MaxPool", maps, kernel_shape=_POOL, strides=_POOL))
        steps = graph.add("Reshape", graph.add("Transpose", maps, perm=[2, 0, 3, 1]), [0, 0, -1])
        biases = np.hstack([self._gates("bias_ih"), self._gates("bias_hh")])
        weights = self._gates("weight_ih"), self._gates("weight_hh"), biases
        outputs = graph.add("LSTM", steps, *weights, hidden_size=cells)
        pooled = graph.add("Reshape", graph.add("ReduceMean", outputs, [0]), [-1, cells])
        vectors = graph.add("LpNormalization", export_layers(graph, pooled, self.dense))
        by_utterance = graph.add("Concat", graph.add("Shape", "feats", end=1), [-1, _WIDTH], axis=0)
        mean = graph.add("ReduceMean", graph.add("Reshape", vectors, by_utterance), [1], keepdims=0)
        content = graph.finish("feats", ["batch", "frames", len(self.standardise.mean)], mean)
        length = self._settings.max_chunk
        return OnnxEmbedder(content, least_frames=length, most_frames=32 * length)
