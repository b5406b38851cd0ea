"""Dataclass fields that carry their own help, so that an option is declared once."""

import math
from collections.abc import Collection
from dataclasses import Field, field, fields
from typing import Any, get_args

from spkrec.errors import require
from spkrec.limits import Limits, named

_DESCRIPTIONS = {bool: "True or False", int: "a whole number", float: "a finite number", str: "a string"}


def setting(
    default: Any,
    text: str,
    *,
    choices: Collection[str] | None = None,
    low: float | None = None,
    high: float | None = None,
) -> Any:
    return field(default=default, metadata={"help": text, "limits": Limits(choices, low, high)})


def same_setting(settings_class: Any, name: str) -> Any:
    """Another class's setting, for a class that takes only some of them."""
    original = settings_class.__dataclass_fields__[name]
    return field(default=original.default, metadata=original.metadata)


def _checked(item: Field[Any], value: Any) -> Any:
    """The value in Python's own type, which a model file's header can hold."""
    if value is None and item.default is None:
        return value
    if getattr(value, "ndim", None) == 0:  # a NumPy scalar
        value = value.item()
    wanted: Any = next(iter(get_args(item.type)), item.type)
    is_number = type(value) is int or (type(value) is float and math.isfinite(value))
    is_right = is_number if wanted is float else type(value) is wanted
    require(is_right, f"{named(item.name)} is {_DESCRIPTIONS[wanted]}, not {value!r}")
    item.metadata["limits"].check(item.name, value)
    return value


class Settings:
    """Base of frozen dataclasses of `setting` fields: holds each value to its type, choices and limits."""

    def __post_init__(self) -> None:
        for item in fields(self):  # type: ignore[arg-type]
            if item.metadata:
                object.__setattr__(self, item.name, _checked(item, getattr(self, item.name)))
