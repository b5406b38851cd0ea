"""From tables of features to a trained x-vector network. This needs PyTorch."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from spkrec.embedders.neural.trainer import Batch, NetworkTrainer
from spkrec.embedders.neural.xvector import Network
from spkrec.embedders.neural.xvector_module import XvectorModule
from spkrec.embedders.neural.xvector_settings import XvectorSettings
from spkrec.errors import require
from spkrec.io.tables import Table
from spkrec.io.vectors import check_accounted_for
from spkrec.log import say
from spkrec.pipeline.checkpoints import Checkpoints
from spkrec.pipeline.chunks import Chunks, list_sources, random_mask, split
from spkrec.pipeline.rounds import train_in_rounds

_VALIDATION_CHUNKS = 512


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
    module = XvectorModule(size, len(speakers), settings, device)
    say(
        f"{len(speakers)} speakers, {len(held_out)} utterances held out; "
        f"{steps} steps in {'bfloat16' if module.uses_bfloat16 else 'float32'}"
    )

    def draw(count: int, random: np.random.Generator) -> Iterator[Batch]:
        for frames, labels in chunks.batches(count, settings, random):
            yield frames, labels, random_mask(frames, settings.mask, random)

    def draw_held_out() -> Iterator[Batch]:
        count, random = -(-_VALIDATION_CHUNKS // settings.batch_size), np.random.default_rng(settings.seed)
        return Chunks(tables, held_out, speakers, size).batches(count, settings, random)

    train_in_rounds(
        NetworkTrainer(module, [module.objective()], steps),
        draw,
        draw_held_out if held_out else None,
        checkpoints,
        round_steps=settings.round_steps,
        seed=settings.seed,
    )
    return module.folded()
