"""Random chunks of utterances, read from tables of features as training needs them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np

from spkrec.embedders.neural.training_settings import ChunkSettings, TrainingSettings
from spkrec.errors import error_context, require
from spkrec.io.tables import Table
from spkrec.io.vectors import check_accounted_for
from spkrec.log import say
from spkrec.numerics.arrays import LARGEST_VALUE, TOO_LARGE, Array, Entry, positions, spans

_SPEED_PREFIX = re.compile(r"sp[0-9.]+-")
_CELLS_PER_READ = 1 << 23
_MOST_HELD_OUT = 1000


class Source(NamedTuple):
    """An utterance, or an augmented copy of one."""

    table: int
    key: str
    utterance: str
    speaker: str
    frames: int


def list_sources(tables: list[Table], speaker_of: Mapping[str, str]) -> tuple[list[Source], int]:
    """What the tables hold of these utterances, all checked before training starts, and the frames' size."""
    sources: list[Source] = []
    size = 0
    for number, table in enumerate(tables):
        require(
            table.locations is not None, f"{table.name}: chunks are read out of order, so give it as scp:FILE"
        )
        before = len(sources)
        for key, frames in table.with_progress():
            match = None if key in speaker_of else _SPEED_PREFIX.match(key)
            prefix = match[0] if match else ""
            if (utterance := key.removeprefix(prefix)) in speaker_of:
                size = size or frames.shape[-1]
                with error_context(table.name):
                    fits = frames.ndim == 2 and frames.shape[1] == size and frames.size
                    require(fits, f"key {key}: its shape is {frames.shape}, not frames of {size} dimensions")
                    require(np.abs(frames).max() <= LARGEST_VALUE, f"key {key}: {TOO_LARGE}")
                sources.append(Source(number, key, utterance, prefix + speaker_of[utterance], len(frames)))
        require(len(sources) > before, f"{table.name} has none of the utterances to train on")
        say(f"{table.name}: {len(sources) - before} of {len(speaker_of)} utterances")
    return sources, size


def split(sources: list[Source], settings: TrainingSettings) -> tuple[list[Source], list[Source]]:
    """What trains and what validates. No copy of a held-out utterance trains, and every speaker keeps one."""
    originals = [source for source in sources if source.table == 0]
    left = Counter(source.speaker for source in originals)
    held: list[Source] = []
    wanted = min(np.ceil(settings.held_out * len(originals)), _MOST_HELD_OUT)
    for index in np.random.default_rng([settings.seed, 1]).permutation(len(originals)):
        source = originals[index]
        if len(held) < wanted and left[source.speaker] > 1:
            left[source.speaker] -= 1
            held.append(source)
    names = {source.utterance for source in held}
    kept = [source for source in sources if source.utterance not in names]
    speakers = {source.speaker for source in kept}
    return kept, sorted(source for source in held if source.speaker in speakers)


class TrainingSet(NamedTuple):
    tables: list[Table]
    kept: list[Source]
    held_out: list[Source]
    speakers: list[str]
    size: int  # of a frame
    frames: int  # in the first table


def training_set(
    tables: list[Table], speaker_of: Mapping[str, str], lost: set[str], settings: TrainingSettings
) -> TrainingSet:
    sources, size = list_sources(tables, speaker_of)
    originals = [source for source in sources if source.table == 0]
    check_accounted_for(speaker_of, (source.utterance for source in originals), lost, tables[0].name)
    kept, held_out = split(sources, settings)
    speakers = sorted({source.speaker for source in kept})
    require(len(speakers) > 1, f"a network needs at least two speakers, but there is only {speakers[0]}")
    say(f"{len(speakers)} speakers, {len(held_out)} utterances held out")
    return TrainingSet(tables, kept, held_out, speakers, size, sum(source.frames for source in originals))


def read_sources(tables: list[Table], sources: list[Source]) -> Iterator[Entry]:
    for number, group in groupby(sources, lambda source: source.table):
        yield from tables[number].fetch([source.key for source in group])


def _kept(count: int, size: int, share: float, random: np.random.Generator) -> Array:
    """Rows of ones, each with one run of zeros over at most `share` of it."""
    lengths = random.integers(int(share * size) + 1, size=(count, 1))
    offsets = np.arange(size) - random.integers(size - lengths + 1)
    kept: Array = (offsets < 0) | (offsets >= lengths)
    return kept.astype(np.float32)


def random_mask(chunks: Array, share: float, random: np.random.Generator) -> Array:
    """Ones in the chunks' shape, but for one run of frames and one of columns in each."""
    count, frames, columns = chunks.shape
    mask: Array = (
        _kept(count, frames, share, random)[:, :, None] * _kept(count, columns, share, random)[:, None]
    )
    return mask


class Chunks:
    """A speaker is drawn by the square root of its frames, lest the talkative crowd out the rest."""

    def __init__(self, tables: list[Table], sources: list[Source], speakers: list[str], size: int) -> None:
        self._tables, self._sources, self._size = tables, sources, size
        self._speakers = positions([source.speaker for source in sources], speakers).astype(np.int64)
        frames = np.array([source.frames for source in sources])
        weights = frames / np.sqrt(np.bincount(self._speakers, frames)[self._speakers])
        self._chances = weights / weights.sum()

    def batches(
        self, count: int, settings: ChunkSettings, random: np.random.Generator
    ) -> Iterator[tuple[Array, Array]]:
        """Chunks (batch size, time, D) and their speakers' numbers. Only a few batches are held at a time."""
        shape = (settings.batch_size, settings.max_chunk, self._size)
        for block in spans(count, max(1, _CELLS_PER_READ // int(np.prod(shape)))):
            # Few different lengths, since PyTorch prepares its kernels anew for each.
            lengths = random.choice(
                np.linspace(settings.min_chunk, settings.max_chunk, 5).astype(int), block.stop - block.start
            )
            drawn = random.choice(len(self._sources), (len(lengths), settings.batch_size), p=self._chances)
            chunks = [np.empty((settings.batch_size, length, self._size), np.float32) for length in lengths]
            places = random.random(drawn.shape)
            for frames, uses in self._read(drawn):
                for batch, row in uses:
                    length = lengths[batch]
                    start = int(places[batch, row] * max(1, len(frames) - length + 1))
                    chunks[batch][row] = frames.take(np.arange(start, start + length), axis=0, mode="wrap")
            yield from zip(chunks, self._speakers[drawn], strict=True)

    def _read(self, drawn: Array) -> Iterator[tuple[Array, list[tuple[int, ...]]]]:
        """Each drawn source once, in the tables' order, with the places where it was drawn."""
        uses: dict[int, list[tuple[int, ...]]] = {}
        for place, index in np.ndenumerate(drawn):
            uses.setdefault(int(index), []).append(place)
        indices = sorted(uses)
        entries = read_sources(self._tables, [self._sources[index] for index in indices])
        for index, (_, frames) in zip(indices, entries, strict=True):
            yield frames, uses[index]
