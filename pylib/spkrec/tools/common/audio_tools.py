"""Tools that turn audio into a table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain, groupby
from os.path import getsize
from typing import TypeVar

from spkrec.errors import NoSpeechError, SpkrecError, describe, require
from spkrec.features.augment import Augmentation
from spkrec.features.pieces import Samples, analyse_each, in_pieces, is_long
from spkrec.features.spectrum import Frames, SpectrumSettings
from spkrec.io.audio import AudioSettings
from spkrec.io.provenance import Step
from spkrec.io.recordings import Recording, Recordings
from spkrec.io.samples import transformed
from spkrec.io.shards import WHOLE
from spkrec.io.text import read_map, write_lines
from spkrec.log import progress, say
from spkrec.numerics.arrays import Array
from spkrec.numerics.threads import batched, one_blas_thread, ordered_map
from spkrec.tools.common.mapping import add_output, open_output, say_count
from spkrec.tools.common.options import Args, Parser, from_args

_BYTES_PER_TASK = 1 << 21
_SAMPLES_PER_BATCH = 1 << 21
_UNCHANGED = Augmentation()

Utterance = tuple[str, Samples | Exception]
Postponed = Callable[[], Array | Exception]
Outcome = tuple[str, Array | Exception | Postponed]
Result = TypeVar("Result")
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


def _length(samples: Samples | Exception) -> int:
    return 0 if isinstance(samples, Exception) else len(samples)


def _is_long(samples: Samples | Exception) -> bool:
    return not isinstance(samples, Exception) and is_long(samples)


def _attempt(function: Callable[[], Result]) -> Result | Exception:
    try:
        return function()
    except (SpkrecError, OSError) as error:
        return error.with_traceback(None)


@dataclass(frozen=True)
class _Extractor:
    """Short audio goes in batches, on the threads. A long one waits its turn, so one is held at a time."""

    rate: int
    audio_settings: AudioSettings
    augmentation: Augmentation
    analyse: Callable[[Sequence[Samples]], list[Frames]]
    finish: Callable[[Frames], Array]

    def outcomes(self, recordings: Recordings) -> Iterator[Outcome]:
        for done in ordered_map(self._run_task, batched(recordings, _BYTES_PER_TASK, _size)):
            yield from chain.from_iterable(done)

    def _run_task(self, recordings: list[Recording]) -> list[Iterable[Outcome]]:
        loaded = (
            (recording, _attempt(partial(recording.load, self.rate, self.audio_settings)))
            for recording in recordings
        )
        done: list[Iterable[Outcome]] = []
        for are_long, alike in groupby(loaded, lambda pair: _is_long(pair[1])):
            if are_long:  # nothing runs until the writer comes to these
                done.append(chain.from_iterable(ordered_map(self._convert, self._batches(list(alike)))))
            else:
                done += map(self._convert, self._batches(alike))
        return done

    def _batches(self, loaded: Iterable[tuple[Recording, Samples | Exception]]) -> Iterator[list[Utterance]]:
        utterances = (
            (key, self._cut(recording, key, whole))
            for recording, whole in loaded
            for key in recording.utterances
        )
        return batched(utterances, _SAMPLES_PER_BATCH, lambda utterance: _length(utterance[1]))

    def _cut(self, recording: Recording, key: str, whole: Samples | Exception) -> Samples | Exception:
        if isinstance(whole, Exception):
            return whole
        return _attempt(partial(recording.cut, key, whole, self.rate))

    def _convert(self, utterances: list[Utterance]) -> list[Outcome]:
        results: dict[str, Array | Exception | Postponed] = {}
        short: dict[str, Samples] = {}
        for key, samples in utterances:
            if isinstance(samples, Exception):
                results[key] = samples
            elif is_long(samples):
                results[key] = partial(self._convert_long, key, samples)
            else:
                short[key] = self._augmented(key, samples)
        results.update(zip(short, map(self._finished, self._analysed([*short.values()])), strict=True))
        return [(self.augmentation.prefix + key, results[key]) for key, _ in utterances]

    def _convert_long(self, key: str, samples: Samples) -> Array | Exception:
        (raw,) = self._analysed([self._augmented(key, samples)])
        return self._finished(raw)

    def _augmented(self, key: str, samples: Samples) -> Samples:
        if not self.augmentation.effects and not self.augmentation.prefix:
            return samples
        return transformed(samples, partial(self.augmentation.apply, key, rate=self.rate))

    def _analysed(self, utterances: list[Samples]) -> Sequence[Frames | Exception]:
        """Halving finds an utterance that is too short, and keeps most of the others together."""
        try:
            return self.analyse(utterances)
        except NoSpeechError as error:
            if len(utterances) == 1:
                return [error.with_traceback(None)]
        middle = len(utterances) // 2
        return [*self._analysed(utterances[:middle]), *self._analysed(utterances[middle:])]

    def _finished(self, raw: Frames | Exception) -> Array | Exception:
        try:
            return raw if isinstance(raw, Exception) else self.finish(raw)
        except NoSpeechError as error:
            return error.with_traceback(None)


def map_audio(
    args: Args,
    rate: int,
    analyse: Callable[[Sequence[Samples]], list[Frames]],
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

    extractor = _Extractor(rate, audio_settings, augmentation, analyse, finish)

    def record(key: str, result: Array | Exception) -> None:
        if key in refused and not isinstance(result, Exception):
            result = NoSpeechError(refused[key])
        if not isinstance(result, Exception):
            writer.write(key, result)
            return
        message = f"{recordings.name}: key {key}: {describe(result)}"
        require(recordings.permissive or isinstance(result, NoSpeechError), message)
        say(f"warning: {message}")
        writer.lost[key] = describe(result)

    # Even for a lone batch, so that features are the same with any number of jobs and threads.
    with one_blas_thread(), open_output(args, (step,)) as writer:
        for key, result in progress(extractor.outcomes(recordings), recordings.utterance_count, "utterances"):
            record(key, result() if callable(result) else result)
        require(
            len(writer) or args.lost or args.shard != WHOLE, f"{recordings.name}: no utterance gave features"
        )
    if args.lost:
        write_lines(args.lost, (f"{key} {cause}" for key, cause in writer.lost.items()))
    say_count(len(writer), len(writer.lost))


def map_feature(
    args: Args, feature: Callable[[Array, Chosen], Frames], settings: Chosen, *, per_frame: bool = False
) -> None:
    """One kind of feature, with a row per frame. With `per_frame`, each row depends on its frame alone."""
    map_any_length(args, in_pieces(feature), settings, per_frame=per_frame)


def map_any_length(
    args: Args, feature: Callable[[Samples, Chosen], Frames], settings: Chosen, *, per_frame: bool = False
) -> None:
    """For a feature that itself takes long audio by pieces."""
    analyse = partial(analyse_each, settings=settings, feature=feature, per_frame=per_frame)
    map_audio(args, settings.rate, analyse, lambda raw: raw.values, step=Step(args.tool, asdict(settings)))
