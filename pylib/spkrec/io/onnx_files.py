"""Reading an ONNX file, which must be whole in itself and made of standard operators."""

import os
from collections.abc import Iterator

import onnx
from google.protobuf.message import DecodeError, Message  # type: ignore[import-untyped]

from spkrec.errors import SpkrecError, require, some
from spkrec.io.files import open_file

_MOST_BYTES = 2**31 - 1
_STANDARD_DOMAINS = ("", "ai.onnx")


def _parts(message: Message) -> Iterator[Message]:
    """Every node and tensor, however deep in branches, loops and functions."""
    for field, value in message.ListFields():
        if field.type == field.TYPE_STRING:
            require(not isinstance(value, bytes), "damaged: a name in it is not text")
        elif field.message_type is not None:
            for part in [value] if isinstance(value, Message) else value:
                yield part
                if not isinstance(part, onnx.TensorProto):
                    yield from _parts(part)


def read_onnx(path: str) -> tuple[bytes, onnx.ModelProto]:
    """The file's bytes, and what they say."""
    with open_file(path) as stream:
        require(os.fstat(stream.fileno()).st_size <= _MOST_BYTES, "it is over ONNX's limit of 2 GiB")
        content = stream.read(_MOST_BYTES)
    is_pointer = content.startswith(b"version https://git-lfs")
    require(not is_pointer, "it is a Git LFS pointer, not the network; fetch that with `git lfs pull`")
    try:
        model = onnx.load_model_from_string(content)
    except DecodeError:
        raise SpkrecError("not an ONNX file, or one that is cut short") from None
    require(
        model.graph.node and model.graph.output and model.opset_import,
        "not an ONNX file, or one that is cut short",
    )
    parts = list(_parts(model))
    require(
        not any(isinstance(part, onnx.TensorProto) and part.external_data for part in parts),
        "its weights are external data, in other files; join them with onnx.save(onnx.load(OLD), NEW)",
    )
    nodes = [part for part in parts if isinstance(part, onnx.NodeProto)]
    custom = {
        f"{node.domain}.{node.op_type}".lstrip(".")
        for node in nodes
        if node.domain not in _STANDARD_DOMAINS or not onnx.defs.has(node.op_type)
    }
    require(not custom, f"it has custom operators ({some(sorted(custom))}); export it with ONNX's own alone")
    return content, model


def input_shapes(model: onnx.ModelProto) -> dict[str, list[int]]:
    """By name, with 0 for a size that is left open."""
    weights = {tensor.name for tensor in model.graph.initializer}
    return {
        item.name: [max(size.dim_value, 0) for size in item.type.tensor_type.shape.dim]
        for item in model.graph.input
        if item.name not in weights
    }
