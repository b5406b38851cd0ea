"""A training run's latest state, kept so that a rerun of the same command on the same files resumes."""

import os
import shutil
from collections.abc import Mapping
from typing import Any

from spkrec.errors import SpkrecError
from spkrec.io import records
from spkrec.io.files import save_record
from spkrec.io.models import load_model, require_replaceable, save_model
from spkrec.io.overwriting import in_place
from spkrec.log import say
from spkrec.numerics.trainer import Checkpoint


class Checkpoints:
    """In a folder beside the file `output`. They are saved if the command keeps a record, or if `wanted`."""

    def __init__(self, output: str, wanted: bool = False) -> None:
        require_replaceable(output)
        self._output, self.folder = output, f"{output}.training"
        self.path = os.path.join(self.folder, "checkpoint")
        self._record, self._command = f"{self.path}.done", records.current_command()
        self._wanted = wanted or self._command is not None

    def resume(self) -> Checkpoint | None:
        if self._command is None or records.why_stale(self._record, self._command):
            return None
        try:
            with in_place():
                point = load_model(self.path, Checkpoint)
        except SpkrecError:
            say(f"starting again, since {self.path} is damaged or from another release")
            return None
        say(f"resuming after iteration {point.iteration}")
        return point

    def save(self, point: Checkpoint) -> Checkpoint:
        if self._wanted:
            with in_place():
                save_model(self.path, point)
            save_record(self._record)
            records.forget(self._record)
        return point

    def finish(self, model: object, settings: Mapping[str, Any]) -> None:
        """Save the trained model, and only then drop the checkpoints."""
        save_model(self._output, model, settings)
        if self._wanted:
            records.forget(self.folder)
            shutil.rmtree(self.folder, ignore_errors=True)
