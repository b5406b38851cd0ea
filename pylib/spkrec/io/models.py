"""Model files: one Kaldi archive of named matrices.

The first entry, `header`, is a row of byte values that spell a JSON object: the format version, the settings,
a checksum, and the model as a tree whose arrays are the other entries.
"""

import json
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import Any, TypeVar

import numpy as np

from spkrec.arrays import Array, fingerprint
from spkrec.errors import SpkrecError, blaming, require
from spkrec.io.model_checks import SIZE_CHECKS, check_types
from spkrec.io.table_writer import TableWriter
from spkrec.io.tables import Table

FORMAT_VERSION = 1

# With the back ends' scorers, the only classes that a file can name. A kind's name and its fields' names are
# part of the format.
KINDS = {
    "checkpoint": "spkrec.models.trainer:Checkpoint",
    "gmm": "spkrec.models.gmm:Gmm",
    "gmm_sums": "spkrec.models.gmm:GmmSums",
    "ubm_training": "spkrec.models.ubm:UbmTraining",
    "speaker_gmms": "spkrec.models.gmm_ubm:SpeakerGmms",
    "ivector_extractor": "spkrec.models.ivector:Extractor",
    "ivector_sums": "spkrec.models.ivector_em:ExtractorSums",
    "map_settings": "spkrec.models.adaptation:MapSettings",
    "supervector_maker": "spkrec.models.supervector:SupervectorMaker",
    "supervector_pca": "spkrec.models.supervector_pca:SupervectorPca",
    "pca_settings": "spkrec.models.supervector_pca:PcaSettings",
    "pca_training": "spkrec.models.supervector_pca:PcaTraining",
    "pca_sums": "spkrec.models.supervector_pca:PcaSums",
    "transform": "spkrec.models.transforms:Transform",
    "transform_layer": "spkrec.models.transforms:Layer",
    "back_end": "spkrec.models.backends:BackEnd",
    "cohort": "spkrec.models.backends:Cohort",
    "calibration": "spkrec.scoring.calibration:Calibration",
    "front_end": "spkrec.features.frontend:FrontEnd",
    "mean_supervectors": "spkrec.models.mean_supervector:MeanSupervectors",
    "mean_supervector_settings": "spkrec.models.mean_supervector:MeanSupervectorSettings",
    "reduced_statistics": "spkrec.models.embedders:ReducedStatistics",
    "branch": "spkrec.system.recogniser:Branch",
    "recogniser": "spkrec.system.recogniser:Recogniser",
    "ldrl": "spkrec.models.ldrl:Ldrl",
    "xvector_network": "spkrec.models.xvector:Network",
    "xvector_layer": "spkrec.models.xvector:Layer",
    "xvector_training": "spkrec.models.xvector_training:Training",
}
_KIND_OF = {place: kind for kind, place in KINDS.items()}

Model = TypeVar("Model")


def _scorers() -> dict[str, type]:
    """Imported late, since most tools load no back end."""
    from spkrec.models.backends import METHODS

    return {name: method.scorer for name, method in METHODS.items()}


def _kind(model_class: type) -> str:
    listed = _KIND_OF.get(f"{model_class.__module__}:{model_class.__name__}")
    return listed or {scorer: kind for kind, scorer in _scorers().items()}[model_class]


def _class(kind: str) -> Any:
    if kind in KINDS:
        module, name = KINDS[kind].split(":")
        return getattr(import_module(module), name)
    require(kind in _scorers(), f"it holds a model of the kind '{kind}'; upgrade spkrec to open it")
    return _scorers()[kind]


def _flatten(value: Any, name: str, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.ndarray):
        stored = value if value.dtype == np.float32 else value.astype(np.float64, copy=False)
        arrays[name] = stored.reshape(-1, value.shape[-1]) if value.size else stored.reshape(0, 0)
        return {"array": name, "shape": value.shape, "integer": value.dtype.kind in "iu"}
    if is_dataclass(value):
        parts = {
            item.name: _flatten(getattr(value, item.name), f"{name}.{item.name}".lstrip("."), arrays)
            for item in fields(value)
        }
        return {"kind": _kind(type(value)), "fields": parts}
    if isinstance(value, tuple):
        return [_flatten(item, f"{name}.{index}", arrays) for index, item in enumerate(value)]
    return value


def _build(node: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(node, list):
        return tuple(_build(item, arrays) for item in node)
    if not isinstance(node, dict):
        return node
    if "array" in node:
        array = arrays[node["array"]].reshape(node["shape"])
        return array.astype(np.int64) if node["integer"] else array
    model_class = _class(node["kind"])
    parts = {field: _build(part, arrays) for field, part in node["fields"].items()}
    with blaming(f"not a sound {node['kind']}"):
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
    return _checksum(_flatten(model, "", arrays), arrays)


def save_model(name: str, model: object, settings: Mapping[str, Any] | None = None) -> None:
    arrays: dict[str, Array] = {}
    tree = _flatten(model, "", arrays)
    header = {"format": FORMAT_VERSION, "settings": settings or {}, "model": tree}
    text = json.dumps(header | {"checksum": _checksum(tree, arrays)}).encode()
    with TableWriter(f"ark:{name}") as writer:
        writer.write("header", np.frombuffer(text, np.uint8).astype(np.float32)[None])
        for key, array in arrays.items():
            writer.write(key, array)


def read_model(name: str) -> tuple[Any, dict[str, Any]]:
    """A model of any kind, with its header."""
    entries = iter(Table(f"ark:{name}"))
    try:
        key, text = next(entries, ("", np.empty(0)))
    except SpkrecError as error:
        raise SpkrecError(f"not a spkrec model, or a damaged one: {error}") from None
    require(key == "header", f"{name}: not a spkrec model")
    arrays = dict(entries)
    with blaming(name):
        try:
            header = json.loads(text.clip(0, 255).astype(np.uint8).tobytes())
            require(
                header["format"] <= FORMAT_VERSION,
                f"its format is {header['format']}, newer than this release's; upgrade spkrec",
            )
            is_whole = header["checksum"] == _checksum(header["model"], arrays)
            require(is_whole, "damaged: its checksum does not match its content")
            return _build(header["model"], arrays), header
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise SpkrecError("damaged: its header cannot be read") from None


def load_model(name: str, model_class: type[Model]) -> Model:
    model, _ = read_model(name)
    if not isinstance(model, model_class):
        found = _kind(type(model)) if is_dataclass(model) else "unknown"
        raise SpkrecError(f"{name}: expected a model of the kind '{_kind(model_class)}', but it is '{found}'")
    return model
