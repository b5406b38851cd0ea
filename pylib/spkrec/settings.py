"""Dataclass fields that carry their own help, so that an option is declared once."""

from collections.abc import Collection
from dataclasses import field, fields
from typing import Any

from spkrec.errors import require


def setting(
    default: Any,
    text: str,
    *,
    choices: Collection[str] | None = None,
    low: float | None = None,
    high: float | None = None,
) -> Any:
    return field(default=default, metadata={"help": text, "choices": choices, "low": low, "high": high})


class Settings:
    """Base of frozen dataclasses of `setting` fields: holds each value to its choices and limits."""

    def __post_init__(self) -> None:
        for item in fields(self):  # type: ignore[arg-type]
            value = getattr(self, item.name)
            if value is None or not item.metadata:
                continue
            name = f"--{item.name.replace('_', '-')}={value}"
            choices, low, high = (item.metadata[key] for key in ("choices", "low", "high"))
            require(not choices or value in choices, f"{name}: choose from {', '.join(choices or ())}")
            require(low is None or value >= low, f"{name}: the least allowed is {low}")
            require(high is None or value <= high, f"{name}: the most allowed is {high}")
