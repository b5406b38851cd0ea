"""What the estimators share: a fitted model, its file, and training by EM."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from typing import Any, Generic, Self, TypeVar

from spkrec.errors import SpkrecError
from spkrec.io.models import save_model
from spkrec.numerics.arrays import Entry
from spkrec.numerics.em import EmSettings, LocalEStep, iterate
from spkrec.numerics.trainer import Checkpoint, State, Trainer

Model = TypeVar("Model")
File = str | os.PathLike[str]


class Estimator(Generic[Model]):
    """An estimator is a frozen dataclass of its tool's settings, which holds a model once it is fitted."""

    _model: Model | None = None
    #: The training objective at each iteration of the last `fit`.
    objectives: tuple[float, ...] = ()

    @property
    def model(self) -> Model:
        """The trained parameters, as a frozen dataclass of arrays."""
        if self._model is None:
            raise SpkrecError(f"this {type(self).__name__} has no model yet; call fit, or use load")
        return self._model

    def save(self, path: File) -> None:
        """Write the file that the training tool would write."""
        save_model(os.fspath(path), self.model, self._settings())

    def _settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._setting_names()}

    @classmethod
    def _setting_names(cls) -> list[str]:
        """Those that shape the model. Where it was trained is no part of it."""
        declared = [item.name for item in fields(cls) if item.metadata]  # type: ignore[arg-type]
        return [name for name in declared if name not in ("device", "cache_mb")]

    @classmethod
    def _own(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments among a model file's settings."""
        return {name: stored[name] for name in cls._setting_names() if name in stored}

    def _fitted(self, model: Model, objectives: Iterable[float] = ()) -> Self:
        vars(self).update(_model=model, objectives=tuple(objectives))
        return self

    # Equal settings do not make equal models.
    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)


def train_by_em(
    trainer: Trainer[State, Any], state: State, read: Callable[[], Iterable[Entry]], settings: EmSettings
) -> tuple[State, list[float]]:
    """The last state, and each iteration's objective."""
    start, objectives = Checkpoint(state, 0, None, False), []
    for point in iterate(trainer, LocalEStep(trainer, read, settings), start, settings):
        state = point.state
        objectives.append(point.objective or 0.0)
    return state, objectives
