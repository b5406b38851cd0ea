"""Plain layers, and their form in an ONNX graph. This needs PyTorch."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from spkrec.numerics.arrays import Array
from spkrec.numerics.devices import to_host
from spkrec.numerics.onnx_graphs import GraphBuilder

_ACTIVATIONS = {nn.ReLU: "Relu", nn.Tanh: "Tanh"}


class Standardise(nn.Module):
    """By each column's mean and deviation in a sample of the inputs. A constant column is only shifted."""

    mean: Tensor
    scale: Tensor

    def __init__(self, sample: Array) -> None:
        super().__init__()
        rows = sample.astype(np.float64)
        deviation = np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
        self.register_buffer("mean", torch.tensor(rows.mean(axis=0), dtype=torch.float32))
        self.register_buffer("scale", torch.tensor(1 / deviation, dtype=torch.float32))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) * self.scale


def export_layers(graph: GraphBuilder, values: str, layers: Iterable[nn.Module]) -> str:
    """Add what the layers do to the last axis of `values` once training is over, and name the result."""
    for layer in layers:
        if isinstance(layer, nn.Linear):
            values = graph.add(
                "Add", graph.add("MatMul", values, to_host(layer.weight).T), to_host(layer.bias)
            )
        elif isinstance(layer, Standardise):
            values = graph.add("Mul", graph.add("Sub", values, to_host(layer.mean)), to_host(layer.scale))
        elif isinstance(layer, nn.BatchNorm1d):
            parts = map(to_host, (layer.weight, layer.bias, layer.running_mean, layer.running_var))
            values = graph.add("BatchNormalization", values, *parts, epsilon=layer.eps)
        elif not isinstance(layer, nn.Dropout):
            values = graph.add(_ACTIVATIONS[type(layer)], values)
    return values
