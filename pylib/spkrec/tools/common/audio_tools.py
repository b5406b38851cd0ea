"""Tools that turn audio into a table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from os.path import getsize
from typing import TypeVar

from spkrec.errors import NoSpeechError, SpkrecError, describe, require
from spkrec.features.augment import Augmentation
from spkrec.features.spectrum import Frames, SpectrumSettings, in_one_pass
from spkrec.io.audio import AudioSettings
from spkrec.io.provenance import Step
from spkrec.io.recordings import Recording, Recordings
from spkrec.io.shards import WHOLE
from spkrec.io.text import read_map, write_lines
from spkrec.log import progress, say
from spkrec.numerics.arrays import Array
from spkrec.numerics.threads import batched, one_blas_thread, ordered_map
from spkrec.tools.common.mapping import add_output, open_output, say_count
from spkrec.tools.common.options import Args, Parser, from_args

_BYTES_PER_TASK = 1 << 21
_UNCHANGED = Augmentation()

Outcome = tuple[str, Array | Exception]
Chosen = TypeVar("Chosen", bound=SpectrumSettings)


def add_audio_tables(parser: Parser) -> None:
    parser.operand("rspecifier", "audio: scp:wav.scp; with scp,p: unreadable audio is named and skipped")
    add_output(parser, "features")
    parser.option("segments", "", "cut these utterances from the recordings", metavar="FILE")
    parser.option("lost", "", "list the utterances that gave no features, and why", metavar="FILE")
    parser.option("refused", "", "lines of `key cause`: utterances to count as lost", metavar="FILE")
    parser.settings(AudioSettings)


def _size(recording: Recording) -> int:
    if isinstance(recording.source, bytes):
        return len(recording.source)
    with suppress(OSError, ValueError):
        return getsize(recording.source)
    return _BYTES_PER_TASK


def map_audio(
    args: Args,
    rate: int,
    analyse: Callable[[list[Array]], list[Frames]],
    finish: Callable[[Frames], Array],
    augmentation: Augmentation = _UNCHANGED,
    step: Step | None = None,
) -> None:
    """Silent and too-short utterances are named and left out. Other faults end the run, but for `p`.

    `step` says what the table is made by; the channel and the augmentation are added to it.
    """
    recordings = Recordings(args.rspecifier, args.segments, args.shard)
    audio_settings = from_args(AudioSettings, args)
    refused = read_map(args.refused) if args.refused else {}
    step = step or Step(args.tool, {})
    effects = None if augmentation == _UNCHANGED else asdict(augmentation)
    step = step._replace(settings=step.settings | {"channel": args.channel, "augmentation": effects})

    def read(recording: Recording) -> Array | Exception:
        try:
            return recording.read(rate, audio_settings)
        except (SpkrecError, OSError) as error:
            return error.with_traceback(None)

    def cut(recording: Recording, samples: Array | Exception) -> Iterator[Outcome]:
        for key, segment in recording.utterances.items():
            part = samples
            if key in refused:
                part = NoSpeechError(refused[key])
            elif not isinstance(samples, Exception):
                try:
                    part = samples[segment.samples(len(samples), rate)] if segment else samples
                    part = augmentation.apply(key, part, rate)
                except SpkrecError as error:
                    part = error.with_traceback(None)
            yield augmentation.prefix + key, part

    def analyse_all(utterances: list[Array]) -> Sequence[Frames | Exception]:
        """Halving finds an utterance that is too short, and keeps most of the others together."""
        try:
            return analyse(utterances)
        except NoSpeechError as error:
            if len(utterances) == 1:
                return [error.with_traceback(None)]
        middle = len(utterances) // 2
        return [*analyse_all(utterances[:middle]), *analyse_all(utterances[middle:])]

    def finish_one(raw: Frames | Exception) -> Array | Exception:
        try:
            return raw if isinstance(raw, Exception) else finish(raw)
        except NoSpeechError as error:
            return error.with_traceback(None)

    def run_batch(batch: list[Recording]) -> list[Outcome]:
        parts = dict(part for recording in batch for part in cut(recording, read(recording)))
        sound = {key: samples for key, samples in parts.items() if not isinstance(samples, Exception)}
        parts.update(zip(sound, map(finish_one, analyse_all([*sound.values()])), strict=True))
        return list(parts.items())

    batches = ordered_map(run_batch, batched(recordings, _BYTES_PER_TASK, _size))
    # Even for a lone batch, so that features are the same with any number of jobs and threads.
    with one_blas_thread(), open_output(args, (step,)) as writer:
        for key, result in progress(
            (item for batch in batches for item in batch), recordings.utterance_count, "utterances"
        ):
            if not isinstance(result, Exception):
                writer.write(key, result)
                continue
            message = f"{recordings.name}: key {key}: {describe(result)}"
            require(recordings.permissive or isinstance(result, NoSpeechError), message)
            say(f"warning: {message}")
            writer.lost[key] = describe(result)
        require(
            len(writer) or args.lost or args.shard != WHOLE, f"{recordings.name}: no utterance gave features"
        )
    if args.lost:
        write_lines(args.lost, (f"{key} {cause}" for key, cause in writer.lost.items()))
    say_count(len(writer), len(writer.lost))


def map_feature(
    args: Args, feature: Callable[[Array, Chosen], Frames], settings: Chosen, *, per_frame: bool = False
) -> None:
    """One kind of feature as it comes. With `per_frame`, each row depends on its own frame alone."""

    def compute(samples: Array) -> Frames:
        return feature(samples, settings)

    def analyse(batch: list[Array]) -> list[Frames]:
        return in_one_pass(batch, settings, compute) if per_frame else list(map(compute, batch))

    map_audio(args, settings.rate, analyse, lambda raw: raw.values, step=Step(args.tool, asdict(settings)))
