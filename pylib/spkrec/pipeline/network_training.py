"""From tables of features to a trained network of each kind. This needs PyTorch."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch

from spkrec.embedders.neural.baseline_settings import ClstmSettings, UaiSettings, VaeSettings
from spkrec.embedders.neural.clstm import Clstm
from spkrec.embedders.neural.trainer import Batch, NetworkTrainer, has_bfloat16
from spkrec.embedders.neural.training_settings import ChunkSettings, TrainingSettings
from spkrec.embedders.neural.uai import Uai
from spkrec.embedders.neural.vae import Vae
from spkrec.embedders.neural.xvector_module import XvectorModule
from spkrec.embedders.neural.xvector_settings import XvectorSettings
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.log import say
from spkrec.numerics.arrays import Array, positions
from spkrec.pipeline.checkpoints import Checkpoints
from spkrec.pipeline.chunks import Chunks, Source, TrainingSet, random_mask, read_sources
from spkrec.pipeline.rounds import train_in_rounds

_SAMPLE_CHUNKS = 512


class TrainingRun(NamedTuple):
    data: TrainingSet
    checkpoints: Checkpoints
    device: torch.device


def _chunks(data: TrainingSet, sources: list[Source]) -> Chunks:
    return Chunks(data.tables, sources, data.speakers, data.size)


def _sample(chunks: Chunks, settings: ChunkSettings) -> Iterator[tuple[Array, Array]]:
    """The same few batches at every call."""
    count = -(-_SAMPLE_CHUNKS // settings.batch_size)
    return chunks.batches(count, settings, np.random.default_rng(settings.seed))


def _train_on_chunks(
    module: XvectorModule | Vae | Clstm,
    draw: Callable[[int, np.random.Generator], Iterable[Batch]],
    settings: ChunkSettings,
    run: TrainingRun,
) -> None:
    data, steps = run.data, settings.steps(run.data.frames)
    say(f"{steps} steps in {'bfloat16' if settings.bfloat16 and has_bfloat16(run.device) else 'float32'}")
    trainer = NetworkTrainer(module.to(run.device), module.objectives(), steps)
    held_out = (lambda: _sample(_chunks(data, data.held_out), settings)) if data.held_out else None
    train_in_rounds(trainer, draw, held_out, run.checkpoints, settings)


def _train_xvector(settings: XvectorSettings, run: TrainingRun) -> OnnxEmbedder:
    chunks = _chunks(run.data, run.data.kept)

    def draw(count: int, random: np.random.Generator) -> Iterator[Batch]:
        for frames, labels in chunks.batches(count, settings, random):
            yield frames, labels, random_mask(frames, settings.mask, random)

    module = XvectorModule(run.data.size, len(run.data.speakers), settings, run.device)
    _train_on_chunks(module, draw, settings, run)
    return module.folded().exported


def _train_vae_or_clstm(settings: VaeSettings | ClstmSettings, run: TrainingRun) -> OnnxEmbedder:
    chunks, speakers = _chunks(run.data, run.data.kept), len(run.data.speakers)
    sample = np.concatenate([frames.reshape(-1, run.data.size) for frames, _ in _sample(chunks, settings)])
    torch.manual_seed(settings.seed)
    module = (
        Vae(sample, speakers, settings)
        if isinstance(settings, VaeSettings)
        else Clstm(sample, speakers, settings)
    )
    _train_on_chunks(module, lambda count, random: chunks.batches(count, settings, random), settings, run)
    return module.exported()


def _embedded(base: OnnxEmbedder, data: TrainingSet, sources: list[Source]) -> tuple[Array, Array]:
    """A vector for each source, and its speaker's number."""
    vectors = np.array([vector for _, vector in base.extract(read_sources(data.tables, sources))])
    return vectors, positions([source.speaker for source in sources], data.speakers).astype(np.int64)


def _train_uai(base: OnnxEmbedder, settings: UaiSettings, run: TrainingRun) -> OnnxEmbedder:
    vectors, labels = _embedded(base, run.data, run.data.kept)
    held_out = [_embedded(base, run.data, run.data.held_out)] if run.data.held_out else []

    def draw(count: int, random: np.random.Generator) -> Iterator[Batch]:
        for _ in range(count):
            rows = random.integers(len(vectors), size=settings.batch_size)
            yield vectors[rows], labels[rows]

    torch.manual_seed(settings.seed)
    module = Uai(vectors, len(run.data.speakers), settings).to(run.device)
    trainer = NetworkTrainer(module, module.objectives(), settings.steps)
    train_in_rounds(trainer, draw, held_out.copy if held_out else None, run.checkpoints, settings)
    return module.exported(base)


def train_network(settings: TrainingSettings, run: TrainingRun, base: OnnxEmbedder | None) -> OnnxEmbedder:
    """The network whose settings these are. Only a UAI has a `base`."""
    if isinstance(settings, XvectorSettings):
        return _train_xvector(settings, run)
    if isinstance(settings, VaeSettings | ClstmSettings):
        return _train_vae_or_clstm(settings, run)
    assert isinstance(settings, UaiSettings) and base
    return _train_uai(base, settings, run)
