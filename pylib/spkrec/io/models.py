"""Model files: one Kaldi archive of named matrices.

The first entry, `header`, is a row of byte values that spell a JSON object: the format version, the settings,
a checksum, and the model as a tree whose arrays are the other entries. An ONNX graph is a file of its own
beside the model's, named after its content.
"""

import json
import os
import re
import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from spkrec.errors import SpkrecError, error_context, require
from spkrec.io.files import open_file, replacing
from spkrec.io.model_checks import SIZE_CHECKS, check_types
from spkrec.io.model_kinds import attributes_of, class_of, kind_of, stored_values
from spkrec.io.overwriting import in_place
from spkrec.io.provenance import Origin, Step, as_json, from_json, is_plain_table, require_alike
from spkrec.io.table_writer import TableWriter
from spkrec.io.tables import Table
from spkrec.numerics.arrays import Array, fingerprint

FORMAT_VERSION = 1

GRAPH_NAME = re.compile(r"[0-9a-f]{16}\.onnx")
_OWN_OPENING = b"header "
_KALDI_OPENING = re.compile(rb"(\0B)?\s*<[A-Z][a-z]\w*>")

Model = TypeVar("Model")


def _opening(name: str) -> bytes:
    if not is_plain_table(name):
        return b""
    with open(name, "rb") as stream:
        return stream.read(64)


def require_replaceable(name: str) -> None:
    """A forgotten output makes the last input the output, and that must not cost the user a file."""
    opening = _opening(name)
    is_model = not opening or opening.startswith(_OWN_OPENING) or _KALDI_OPENING.match(opening)
    require(is_model, f"{name} is not a model, so it is not replaced by one; the output comes last")


def _graph_name(graph: bytes) -> str:
    from hashlib import sha256

    return f"{sha256(graph).hexdigest()[:16]}.onnx"


def _read_graph(folder: str, name: str) -> bytes:
    require(GRAPH_NAME.fullmatch(name), "damaged: its header cannot be read")
    path = os.path.join(folder, name)
    require(os.path.isfile(path), f"damaged: its network, {name}, must lie beside it, and is missing")
    with open_file(path) as stream:
        graph = stream.read()
    require(_graph_name(graph) == name, f"damaged: its network, {name}, has been changed")
    return graph


def _flatten(value: Any, name: str, arrays: dict[str, Array], graphs: dict[str, bytes]) -> Any:
    if isinstance(value, bytes):
        graphs[file := _graph_name(value)] = value
        return {"graph": file}
    if isinstance(value, np.ndarray):
        stored = value if value.dtype == np.float32 else value.astype(np.float64, copy=False)
        arrays[name] = stored.reshape(-1, value.shape[-1]) if value.size else stored.reshape(0, 0)
        return {"array": name, "shape": value.shape, "integer": value.dtype.kind in "iu"}
    if is_dataclass(value):
        parts = {
            stored: _flatten(part, f"{name}.{stored}".lstrip("."), arrays, graphs)
            for stored, part in stored_values(value).items()
        }
        return {"kind": kind_of(type(value)), "fields": parts}
    if isinstance(value, tuple):
        return [_flatten(item, f"{name}.{index}", arrays, graphs) for index, item in enumerate(value)]
    return value


def _build(node: Any, arrays: dict[str, Array], folder: str) -> Any:
    if isinstance(node, list):
        return tuple(_build(item, arrays, folder) for item in node)
    if not isinstance(node, dict):
        return node
    if "graph" in node:
        return _read_graph(folder, node["graph"])
    if "array" in node:
        array = arrays[node["array"]].reshape(node["shape"])
        return array.astype(np.int64) if node["integer"] else array
    model_class, attributes = class_of(node["kind"]), attributes_of(node["kind"])
    parts = {attributes[stored]: _build(part, arrays, folder) for stored, part in node["fields"].items()}
    with error_context(f"not a sound {node['kind']}"):
        check_types(model_class, parts)
        model = model_class(**parts)
        if node["kind"] in SIZE_CHECKS:
            SIZE_CHECKS[node["kind"]](model)
    return model


def _checksum(tree: Any, arrays: dict[str, Array]) -> int:
    return zlib.crc32(json.dumps(tree).encode(), fingerprint(*arrays.values()))


def checksum_of(model: object) -> int:
    """As its file would have it."""
    arrays: dict[str, Array] = {}
    return _checksum(_flatten(model, "", arrays, {}), arrays)


def graph_names(model: object) -> set[str]:
    """The files that lie beside its own."""
    graphs: dict[str, bytes] = {}
    _flatten(model, "", {}, graphs)
    return set(graphs)


def save_model(name: str, model: object, settings: Mapping[str, Any] | None = None) -> None:
    require_replaceable(name)
    arrays: dict[str, Array] = {}
    graphs: dict[str, bytes] = {}
    tree = _flatten(model, "", arrays, graphs)
    require(
        not graphs or not (name == "-" or name.lstrip().startswith("|")),
        "a model with a network needs a file",
    )
    for file, graph in graphs.items():
        with in_place(), replacing(os.path.join(os.path.dirname(name), file)) as stream:
            stream.write(graph)
    header = {"format": FORMAT_VERSION, "settings": settings or {}, "model": tree}
    text = json.dumps(header | {"checksum": _checksum(tree, arrays)}).encode()
    with TableWriter(f"ark:{name}") as writer:
        writer.write("header", np.frombuffer(text, np.uint8).astype(np.float32)[None])
        for key, array in arrays.items():
            writer.write(key, array)


def read_model(name: str) -> tuple[Any, dict[str, Any]]:
    """A model of any kind, with its header."""
    advice = f"{name} is a Kaldi model; spkrec convert-model converts diagonal GMMs and PLDA models"
    require(not _KALDI_OPENING.match(_opening(name)), advice)
    entries = iter(Table(f"ark:{name}"))
    try:
        key, text = next(entries, ("", np.empty(0)))
    except SpkrecError as error:
        raise SpkrecError(f"not a spkrec model, or a damaged one: {error}") from None
    require(key == "header", f"{name}: not a spkrec model")
    arrays = dict(entries)
    with error_context(name):
        try:
            header = json.loads(text.clip(0, 255).astype(np.uint8).tobytes())
            require(
                header["format"] <= FORMAT_VERSION,
                f"its format is {header['format']}, newer than this release's; upgrade spkrec",
            )
            is_whole = header["checksum"] == _checksum(header["model"], arrays)
            require(is_whole, "damaged: its checksum does not match its content")
            return _build(header["model"], arrays, os.path.dirname(name)), header
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise SpkrecError("damaged: its header cannot be read") from None


def made_from(table: Table) -> dict[str, Any]:
    """Joins the settings of a model that is trained on the table."""
    return {"made_from": as_json(table.origin)}


@dataclass(frozen=True)
class StoredModel(Generic[Model]):
    """A model with what its file says of it."""

    name: str
    model: Model
    checksum: int
    settings: dict[str, Any]

    @property
    def origin(self) -> Origin:
        """Of its training data."""
        return from_json(self.settings.get("made_from"))

    def require_fits(self, table: Table, also: Collection[str] = ()) -> None:
        require_alike(self.name, self.origin, table.name, table.origin, also)

    def step(self, tool: str, settings: dict[str, Any]) -> Step:
        return Step(tool, settings, self.name, self.checksum)


def open_model(name: str, model_class: type[Model] | None = None) -> StoredModel[Model]:
    model, header = read_model(name)
    if model_class and not isinstance(model, model_class):
        wanted, found = kind_of(model_class), kind_of(type(model)) if is_dataclass(model) else "unknown"
        raise SpkrecError(f"{name}: expected a model of the kind '{wanted}', but it is '{found}'")
    settings = header.get("settings")
    return StoredModel(name, model, header["checksum"], settings if isinstance(settings, dict) else {})


def load_model(name: str, model_class: type[Model]) -> Model:
    return open_model(name, model_class).model
