"""The EM loop itself, which knows no files: the tools and the Python estimators both run it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from spkrec.numerics.arrays import Array, Entry
from spkrec.numerics.devices import DeviceSettings
from spkrec.numerics.threads import read_ahead
from spkrec.numerics.trainer import Checkpoint, Trainer
from spkrec.settings import setting

# Gives the sums over all the data, for the state at this point.
EStep = Callable[[Checkpoint], Any]


@dataclass(frozen=True)
class EmSettings(DeviceSettings):
    iterations: int = setting(4, "most EM iterations over the data", low=0)
    tolerance: float = setting(0.0, "stop once the objective gains less than this share of itself", low=0)
    cache_mb: int = setting(800, "data up to this size stays in memory between iterations", low=0)


class LocalEStep:
    """An E-step in this process. The data's blocks come from memory after the first pass, if they all fit."""

    def __init__(
        self, trainer: Trainer[Any, Any], read: Callable[[], Iterable[Entry]], settings: EmSettings
    ) -> None:
        self._trainer, self._read, self._iterations = trainer, read, settings.iterations
        self._budget = settings.cache_mb << 20
        self._cached: list[Array] = []

    def __call__(self, point: Checkpoint) -> Any:
        return self._trainer.accumulate(point.state, self._cached or self._read_blocks(point))

    def _read_blocks(self, point: Checkpoint) -> Iterator[Array]:
        is_last_pass = point.iteration + 1 >= self._iterations
        kept = []
        for block in read_ahead(self._trainer.blocks(point.state, self._read())):
            self._budget -= block.nbytes
            kept.append(block)
            if is_last_pass or self._budget < 0:
                kept.clear()
            yield block
        self._cached = kept


def iterate(
    trainer: Trainer[Any, Any], e_step: EStep, point: Checkpoint, settings: EmSettings
) -> Iterator[Checkpoint]:
    """The point after each iteration, until the iterations run out or the objective settles."""
    while point.iteration < settings.iterations and not point.converged:
        sums = e_step(point)
        objective = trainer.objective(sums)
        gain = float("inf") if point.objective is None else objective - point.objective
        converged = abs(gain) < settings.tolerance * abs(objective)
        point = Checkpoint(trainer.update(point.state, sums), point.iteration + 1, objective, converged)
        del sums  # they are several times the model's size
        yield point
