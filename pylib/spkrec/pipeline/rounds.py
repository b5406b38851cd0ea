"""Training any network in rounds, each followed by validation and a checkpoint. This needs PyTorch."""

import time
from collections.abc import Callable, Iterable

import numpy as np

from spkrec.embedders.neural.trainer import Batch, Fit, NetworkTrainer
from spkrec.embedders.neural.training_settings import TrainingSettings
from spkrec.log import PROGRESS, say
from spkrec.numerics.trainer import Checkpoint
from spkrec.pipeline.checkpoints import Checkpoints


def _described(fit: Fit) -> str:
    return f"loss {fit.loss:.3f}, accuracy {fit.accuracy:.1%}"


def train_in_rounds(
    trainer: NetworkTrainer,
    draw: Callable[[int, np.random.Generator], Iterable[Batch]],
    held_out: Callable[[], Iterable[Batch]] | None,
    checkpoints: Checkpoints,
    settings: TrainingSettings,
) -> None:
    """`draw` gives so many random batches to train on, and `held_out` the same ones at every call."""
    if point := checkpoints.resume():
        trainer.restore(point.state)
    steps, round_steps = trainer.progress.steps, settings.round_steps
    while (done := trainer.progress.step) < steps:
        began, number = time.perf_counter(), done // round_steps + 1
        # A round's draws depend on its number alone, so a resumed run ends as an unbroken one does.
        random = np.random.default_rng([settings.seed, 2, number])
        module_seed = int(random.spawn(1)[0].integers(1 << 62))
        fit = trainer.train(draw(min(round_steps, steps - done), random), module_seed)
        line = f"{PROGRESS} {trainer.progress.step}/{steps} steps: {_described(fit)}"
        if held_out:
            fit = trainer.validate(held_out())
            line += f"; held out: {_described(fit)}"
        checkpoints.save(Checkpoint(trainer.state(), number, fit.loss, False))
        say(f"{line}; {time.perf_counter() - began:.1f} s")
