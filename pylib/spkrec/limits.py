"""What an option's value may be. Apart from settings.py, so that launchers need not import dataclasses."""

from collections.abc import Collection
from typing import Any, NamedTuple

from spkrec.errors import require


class Limits(NamedTuple):
    choices: Collection[Any] | None = None
    low: float | None = None
    high: float | None = None

    def check(self, flag: str, value: Any) -> None:
        if value is None:
            return
        choices, given = self.choices or (), f"{flag}={value}"
        require(not choices or value in choices, f"{given}: choose from {', '.join(map(str, choices))}")
        require(self.low is None or value >= self.low, f"{given}: the least allowed is {self.low}")
        require(self.high is None or value <= self.high, f"{given}: the most allowed is {self.high}")
