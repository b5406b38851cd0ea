"""Dataclass fields that carry their own help, so that an option is declared once."""

from collections.abc import Collection
from dataclasses import field, fields
from typing import Any

from spkrec.limits import Limits


def setting(
    default: Any,
    text: str,
    *,
    choices: Collection[str] | None = None,
    low: float | None = None,
    high: float | None = None,
) -> Any:
    return field(default=default, metadata={"help": text, "limits": Limits(choices, low, high)})


class Settings:
    """Base of frozen dataclasses of `setting` fields: holds each value to its choices and limits."""

    def __post_init__(self) -> None:
        for item in fields(self):  # type: ignore[arg-type]
            if item.metadata:
                item.metadata["limits"].check(f"--{item.name.replace('_', '-')}", getattr(self, item.name))
