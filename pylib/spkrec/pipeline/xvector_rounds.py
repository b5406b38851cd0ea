"""The x-vector training loop: rounds of steps, each followed by validation and a checkpoint."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from spkrec.embedders.neural.xvector import Network
from spkrec.embedders.neural.xvector_descent import Descent, Fit
from spkrec.embedders.neural.xvector_training import Training, XvectorSettings
from spkrec.errors import require
from spkrec.io.tables import Table
from spkrec.io.vectors import check_accounted_for
from spkrec.log import PROGRESS, say
from spkrec.numerics.trainer import Checkpoint
from spkrec.pipeline.checkpoints import Checkpoints
from spkrec.pipeline.chunks import Chunks, list_sources, split

_VALIDATION_CHUNKS = 512


def _validate(descent: Descent, chunks: Chunks, settings: XvectorSettings) -> Fit:
    """On the same chunks every round, so that rounds can be compared."""
    count = -(-_VALIDATION_CHUNKS // settings.batch_size)
    return descent.validate(chunks.batches(count, settings, np.random.default_rng(settings.seed)))


def train_network(
    tables: list[Table],
    speaker_of: Mapping[str, str],
    lost: set[str],
    settings: XvectorSettings,
    checkpoints: Checkpoints,
    device: Any,
) -> Network:
    sources, size = list_sources(tables, speaker_of)
    originals = [source for source in sources if source.table == 0]
    check_accounted_for(speaker_of, (source.utterance for source in originals), lost, tables[0].name)
    kept, held_out = split(sources, settings)
    speakers = sorted({source.speaker for source in kept})
    require(len(speakers) > 1, f"x-vectors need at least two speakers, but there is only {speakers[0]}")
    chunks = Chunks(tables, kept, speakers, size)
    steps = settings.steps(sum(source.frames for source in originals))
    point = checkpoints.resume()
    descent = Descent(
        point.state if point else Training.start(size, len(speakers), settings), settings, steps, device
    )
    say(
        f"{len(speakers)} speakers, {len(held_out)} utterances held out; "
        f"{steps} steps in {'bfloat16' if descent.bfloat16 else 'float32'}"
    )
    while descent.step < steps:
        began, number = time.perf_counter(), descent.step // settings.round_steps + 1
        # A round's draws depend on its number alone, so a resumed run ends as an unbroken one does.
        random = np.random.default_rng([settings.seed, 2, number])
        count = min(settings.round_steps, steps - descent.step)
        fit = descent.learn(chunks.batches(count, settings, random), random)
        line = f"{PROGRESS} {descent.step}/{steps} steps: loss {fit.loss:.3f}, accuracy {fit.accuracy:.1%}"
        if held_out:
            fit = _validate(descent, Chunks(tables, held_out, speakers, size), settings)
            line += f"; held out: loss {fit.loss:.3f}, accuracy {fit.accuracy:.1%}"
        checkpoints.save(Checkpoint(descent.state(), number, fit.loss, False))
        say(f"{line}; {time.perf_counter() - began:.1f} s")
    return descent.state().finished()
