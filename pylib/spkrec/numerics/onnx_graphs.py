"""Reading the weights of an ONNX graph, and writing a new one node by node."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from spkrec.numerics.arrays import Array

# ONNX Runtime's own operators, for integers in channels-last order.
RUNTIME_DOMAIN = "com.microsoft"
_OPSET, _IR_VERSION = 18, 8


def nested_graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    """The graph, and those in its branches and loops."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from nested_graphs(attribute.g)


def weights_of(graph: onnx.GraphProto) -> dict[str, Array]:
    """By name, whether an exporter wrote them as initialisers, as constants or as copies of those."""
    weights = {}
    for part in nested_graphs(graph):
        weights.update({tensor.name: numpy_helper.to_array(tensor) for tensor in part.initializer})
        for node in part.node:
            if node.op_type == "Constant" and node.attribute[0].HasField("t"):
                weights[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
            elif node.op_type == "Identity" and node.input[0] in weights:
                weights[node.output[0]] = weights[node.input[0]]
    return weights


def attributes_of(node: onnx.NodeProto) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


class GraphBuilder:
    """`add("Relu", name)` appends a node and gives its output's name. Arrays and lists become constants."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[tuple[str, tuple[int, ...], bytes], onnx.TensorProto] = {}

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        key = (array.dtype.str, array.shape, array.tobytes())
        if key not in self._constants:
            self._constants[key] = numpy_helper.from_array(array, f"c{len(self._constants)}")
        return self._constants[key].name

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, list(map(self._name, inputs)), [output], **attributes))
        return output

    def finish(self, source: str, shape: list[int | str], result: str) -> bytes:
        """With one input of that shape and one output, both float32."""
        graph = helper.make_graph(
            self._nodes,
            "spkrec",
            [helper.make_tensor_value_info(source, onnx.TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(result, onnx.TensorProto.FLOAT, None)],
            list(self._constants.values()),
        )
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        content: bytes = helper.make_model(
            graph, opset_imports=opsets, ir_version=_IR_VERSION
        ).SerializeToString()
        return content
