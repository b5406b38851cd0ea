"""EM over a table, in this process or as jobs, with a checkpoint after each iteration."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

from spkrec.errors import SpkrecError, require
from spkrec.io import records
from spkrec.io.models import read_model
from spkrec.io.tables import Table
from spkrec.log import PROGRESS, say
from spkrec.numerics.devices import CPU, Device
from spkrec.numerics.em import EmSettings, EStep, LocalEStep, iterate
from spkrec.numerics.trainer import Checkpoint, State, Sums, Trainer, add_sums
from spkrec.pipeline.checkpoints import Checkpoints
from spkrec.settings import setting


@dataclass(frozen=True)
class LoopSettings(EmSettings):
    cmd: str = setting("", "launcher for the E-step's jobs; by default it runs in this process")
    nj: int = setting(1, "jobs for that launcher", low=1)


def find_trainer(name: str, device: Device) -> Trainer[Any, Any]:
    """A trainer named as `module.Class` within spkrec."""
    module, _, class_name = name.rpartition(".")
    try:
        trainer: Trainer[Any, Any] = getattr(import_module(f"spkrec.{module}"), class_name)(device)
    except (ImportError, AttributeError, TypeError, ValueError):
        raise SpkrecError(f"there is no trainer {name}") from None
    return trainer


class Loop:
    """Trains towards the file `output`, with its checkpoint and its jobs' files in a folder beside it."""

    def __init__(self, rspecifier: str, output: str, settings: LoopSettings) -> None:
        # With jobs, the GPUs are theirs: the machine that submits them need not have one.
        self.device = CPU if settings.cmd else settings.open()
        self.table = Table(rspecifier)
        require(
            self.table.name != "-", "training reads its data several times, so it cannot use standard input"
        )
        self.table.note_files()
        self._rspecifier, self._settings = rspecifier, settings
        self._checkpoints = Checkpoints(output, wanted=bool(settings.cmd))
        require(not settings.cmd or (output != "-" and output[:1] != "|"), "--cmd needs a file to train into")

    def run(self, trainer: Trainer[State, Sums], start: Callable[[], State]) -> State:
        settings = self._settings
        point = self._checkpoints.resume() or self._checkpoints.save(Checkpoint(start(), 0, None, False))
        e_step: EStep = LocalEStep(trainer, lambda: self.table, settings)
        if settings.cmd:
            e_step = partial(self._from_jobs, trainer)
        state: State = point.state
        points, began = iterate(trainer, e_step, point, settings), time.perf_counter()
        for point in points:
            self._checkpoints.save(point)
            say(
                f"{PROGRESS} {point.iteration}/{settings.iterations} iterations: "
                f"objective {point.objective:.5f}, {time.perf_counter() - began:.2f} s"
            )
            state, began = point.state, time.perf_counter()
        return state

    def finish(self, model: object, settings: Mapping[str, Any]) -> None:
        self._checkpoints.finish(model, settings)

    def _from_jobs(self, trainer: Trainer[State, Sums], point: Checkpoint) -> Sums:
        jobs = max(1, min(self._settings.nj, len(self.table.locations or ())))
        name = f"{type(trainer).__module__.removeprefix('spkrec.')}.{type(trainer).__name__}"
        device = self._settings.device
        sums = os.path.join(self._checkpoints.folder, f"sums.{point.iteration + 1}")
        job = ["spkrec", "accumulate", f"--shard=JOB/{jobs}"]
        job += [f"--device={device}", name, self._checkpoints.path, self._rspecifier, f"{sums}.JOB"]
        launcher = shlex.split(self._settings.cmd) + (["--gpu", "1"] if device == "cuda" else [])
        launcher += [f"JOB=1:{jobs}", f"{sums}.JOB.log"]
        failed = subprocess.run(launcher + job, close_fds=False).returncode
        require(not failed, f"a job of iteration {point.iteration + 1} failed")
        total: Sums = add_sums(read_model(f"{sums}.{number}")[0] for number in range(1, jobs + 1))
        records.forget(f"{sums}.")
        for number in range(1, jobs + 1):
            os.remove(f"{sums}.{number}")  # each is several times the model's size
        return total
