"""Tools that turn audio into a table."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from os.path import getsize

from spkrec.arrays import Array
from spkrec.errors import NoSpeechError, SpkrecError, describe, require
from spkrec.io.audio import AudioSettings
from spkrec.io.recordings import Recording, Recordings
from spkrec.io.shards import WHOLE
from spkrec.io.text import write_lines
from spkrec.log import progress, say
from spkrec.parallel import batched, ordered_map
from spkrec.tools.common.mapping import add_output, open_output, say_count
from spkrec.tools.common.options import Args, Parser, chosen

_BYTES_PER_TASK = 1 << 21

Outcome = tuple[str, Array | Exception]


def add_audio_tables(parser: Parser) -> None:
    parser.operand("rspecifier", "audio: scp:wav.scp; with scp,p: unreadable audio is named and skipped")
    add_output(parser, "features")
    parser.option("segments", "", "cut these utterances from the recordings", metavar="FILE")
    parser.option("lost", "", "list the utterances that gave no features, and why", metavar="FILE")
    parser.settings(AudioSettings)


def _size(recording: Recording) -> int:
    if isinstance(recording.source, bytes):
        return len(recording.source)
    with suppress(OSError, ValueError):
        return getsize(recording.source)
    return _BYTES_PER_TASK


def map_audio(args: Args, rate: int, extract: Callable[[Array], Array]) -> None:
    """Silent and too-short utterances are named and left out. Other faults end the run, but for `p`."""
    recordings = Recordings(args.rspecifier, args.segments, args.shard)
    audio_settings = chosen(AudioSettings, args)

    def read(recording: Recording) -> Array | Exception:
        try:
            return recording.read(rate, audio_settings)
        except (SpkrecError, OSError) as error:
            return error.with_traceback(None)

    def outcomes(recording: Recording, samples: Array | Exception) -> Iterator[Outcome]:
        if isinstance(samples, Exception):
            yield from ((key, samples) for key in recording.utterances)
            return
        for key, segment in recording.utterances.items():
            try:
                part = samples[segment.samples(len(samples), rate)] if segment else samples
            except SpkrecError as error:
                yield key, error.with_traceback(None)
                continue
            try:
                yield key, extract(part)
            except NoSpeechError as error:
                yield key, error.with_traceback(None)

    def run_batch(batch: list[Recording]) -> list[Outcome]:
        decoded = [(recording, read(recording)) for recording in batch]
        return [outcome for pair in decoded for outcome in outcomes(*pair)]

    batches = ordered_map(run_batch, batched(recordings, _BYTES_PER_TASK, _size))
    lost = []
    with open_output(args) as writer:
        for key, result in progress(
            (item for batch in batches for item in batch), recordings.utterance_count, "utterances"
        ):
            if not isinstance(result, Exception):
                writer.write(key, result)
                continue
            message = f"{recordings.name}: key {key}: {describe(result)}"
            require(recordings.permissive or isinstance(result, NoSpeechError), message)
            say(f"warning: {message}")
            lost.append(f"{key} {describe(result)}")
        require(
            len(writer) or args.lost or args.shard != WHOLE, f"{recordings.name}: no utterance gave features"
        )
    if args.lost:
        write_lines(args.lost, lost)
    say_count(len(writer), len(lost))
