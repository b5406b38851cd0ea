"""What a stored model's fields must be. A checksum only shows that a file is as some program wrote it."""

import sys
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np

from spkrec.errors import SpkrecError, require
from spkrec.numerics.arrays import Array

_MOST_CONTEXT_FRAMES = 10_000


def _has_type(value: Any, hint: Any) -> bool:
    if hint == Array:
        return isinstance(value, np.ndarray) and value.ndim > 0
    if isinstance(hint, UnionType):
        return any(_has_type(value, choice) for choice in get_args(hint))
    if get_origin(hint) is tuple:
        return isinstance(value, tuple) and all(_has_type(item, get_args(hint)[0]) for item in value)
    if hint is float:
        return type(value) in (int, float) and abs(value) <= sys.float_info.max
    if hint in (int, bool, str, type(None)) or is_dataclass(hint):
        return isinstance(value, hint)
    if getattr(hint, "_is_protocol", False):
        return all(hasattr(value, name) for name in vars(hint) if not name.startswith("_"))
    return True


def check_types(model_class: Any, values: dict[str, Any]) -> None:
    """Against the dataclass's annotations."""
    for item in fields(model_class):
        is_right = item.name not in values or _has_type(values[item.name], item.type)
        require(is_right, f"its field {item.name} has the wrong type")


def _sizes(name: str, array: Array, *wanted: int | None, kind: str = "f") -> tuple[int, ...]:
    """The array's shape, which must be the wanted one. None stands for any size but 0."""
    fits = array.ndim == len(wanted) and all(
        size == expected if expected is not None else size
        for size, expected in zip(array.shape, wanted, strict=True)
    )
    if not fits or array.dtype.kind != kind:
        raise SpkrecError(
            f"its array {name}, {array.dtype} of the shape {array.shape}, does not fit the rest"
        )
    return array.shape


def _extractor(model: Any) -> None:
    _sizes("loadings", model.loadings, None, None, None)


def _supervector_pca(model: Any) -> None:
    size = model.maker.dimension
    _sizes("mean", model.mean, size)
    _sizes("scale", model.scale, size)
    _sizes("directions", model.directions, size, model.directions.shape[-1])


def _speaker_gmms(model: Any) -> None:
    (count,) = _sizes("enrolled", model.enrolled, None, kind="i")
    _sizes("coefficients", model.coefficients, model.ubm.size, 1 + 2 * model.ubm.dimension, count)
    are_known = model.enrolled.min() >= 0 and model.enrolled.max() < len(model.speakers)
    require(are_known, "it has a mixture for a speaker that it does not name")


def _transform(model: Any) -> int:
    """The size of its output."""
    size: int = model.dimension
    for layer in model.layers:
        if layer.mean is not None:
            _sizes("mean", layer.mean, size)
        if layer.nuisance is not None:
            _sizes("nuisance", layer.nuisance, size, None)
        if layer.matrix is not None:
            size = _sizes("matrix", layer.matrix, size, None)[1]
    return size


def _elm(model: Any) -> None:
    _, units = _sizes("weights", model.weights, None, None)
    _sizes("biases", model.biases, units)
    _sizes("outputs", model.outputs, len(model.speakers), units)


def _ldrl(model: Any) -> None:
    _, latent = _sizes("dictionary", model.dictionary, None, None)
    _, entry = _sizes("table", model.table, len(model.speakers), model.table.shape[-1])
    _sizes("relevance", model.relevance, latent, entry)
    _sizes("classifier", model.classifier, len(model.classifier) and len(model.speakers), latent)
    require(model.relevance.size or model.classifier.size, "it has neither a relevance nor a classifier")
    require(model.ridge > 0 and model.scale > 0, "its ridge or its scale is not positive")


def _back_end(model: Any) -> None:
    """A scorer's first array has a row for each dimension that it takes."""
    size = _transform(model.transform)
    arrays = [value for value in vars(model.scorer).values() if isinstance(value, np.ndarray)]
    require(
        not arrays or len(arrays[0]) == size, f"its scorer does not take its transform's {size} dimensions"
    )
    if model.cohort:
        shape = _sizes(
            "models", model.cohort.models, None, model.scorer.embed_tests(np.ones((1, size))).shape[1]
        )
        _sizes("probes", model.cohort.as_tests, *shape)
        leaves_some = model.cohort.top >= 0 and 0 <= model.cohort.skipped < shape[0]
        require(leaves_some, "its cohort would leave no scores to normalise by")


def _network(model: Any) -> None:
    require(len(model.layers) > 1, "it has fewer than two layers")
    spacings = [number for layer in model.layers for number in (layer.taps, layer.dilation, layer.stride)]
    is_sound = 1 <= min(spacings) <= max(spacings) <= _MOST_CONTEXT_FRAMES and spacings[-3:] == [1, 1, 1]
    require(
        is_sound and max(model.context, model.stride) <= _MOST_CONTEXT_FRAMES, "its layers' spacing is wrong"
    )
    size = model.layers[0].inputs
    require(size, "its first layer takes no inputs")
    for layer in model.layers:
        pooled = 2 if layer is model.layers[-1] else 1
        _, size = _sizes("weights", layer.weights, pooled * layer.taps * size, None)
        _sizes("bias", layer.bias, size)


# For kinds that do not check their own sizes when they are made.
SIZE_CHECKS: dict[str, Callable[[Any], object]] = {
    "ivector_extractor": _extractor,
    "supervector_pca": _supervector_pca,
    "speaker_gmms": _speaker_gmms,
    "transform": _transform,
    "calibration": lambda model: _sizes("weights", model.weights, None),
    "elm": _elm,
    "ldrl": _ldrl,
    "back_end": _back_end,
    "xvector_network": _network,
}
