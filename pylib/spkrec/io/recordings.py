"""Tables of audio: wav.scp with or without segments, or an archive of WAV files."""

import io
import os
import struct
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import IO, NamedTuple

from spkrec.errors import SpkrecError, error_context, require, some
from spkrec.features.pieces import Samples
from spkrec.io.audio import AudioSettings, open_audio
from spkrec.io.codec import read_exactly
from spkrec.io.datadir import DataDir
from spkrec.io.files import exists, fetching_ahead, is_input_pipe, open_file
from spkrec.io.overwriting import protect
from spkrec.io.samples import load_samples, stretch
from spkrec.io.segments import Segment
from spkrec.io.shards import WHOLE, Shard
from spkrec.io.specifiers import parse_location, parse_specifier
from spkrec.io.tables import read_archive
from spkrec.io.text import read_map

_FETCHED_BYTES = 1 << 20


def is_plain_file(source: str) -> bool:
    """Whether a wav.scp value is a path, rather than a command or an offset into an archive."""
    return not is_input_pipe(source) and (not source.rpartition(":")[2].isdecimal() or os.path.exists(source))


class Recording(NamedTuple):
    key: str
    source: str | bytes
    utterances: dict[str, Segment | None]

    def opened(self) -> AbstractContextManager[IO[bytes]]:
        source = self.source
        if isinstance(source, str):
            if is_plain_file(source) or is_input_pipe(source):
                return open_audio(source)
            location = parse_location(source)
            with open_file(location.name) as archive:
                archive.seek(location.offset or 0)
                source = _read_wav_entry(archive)
        return io.BytesIO(source)

    def load(self, rate: int, settings: AudioSettings) -> Samples:
        with self.opened() as stream:
            return load_samples(stream, rate, settings)

    def cut(self, key: str, whole: Samples, rate: int) -> Samples:
        """One of its utterances, from what `load` gave."""
        segment = self.utterances[key]
        return stretch(whole, segment.samples(len(whole), rate)) if segment else whole


def recordings_of(data: DataDir) -> list[Recording]:
    """A data directory's utterances, grouped so that each recording is decoded once."""
    utterances: dict[str, dict[str, Segment | None]] = {}
    for key in data.speaker_of:
        line = data.files.get("segments", {}).get(key)
        utterances.setdefault(data.recording_of(key), {})[key] = Segment.parse(line) if line else None
    return [Recording(key, data.files["wav.scp"][key], parts) for key, parts in utterances.items()]


def _read_wav_entry(stream: IO[bytes]) -> bytes:
    header = read_exactly(stream, 8)
    require(header.startswith(b"RIFF"), "the entry is not a WAV file")
    return header + read_exactly(stream, struct.unpack("<I", header[4:])[0])


def _durations(script: str, recordings: list[Recording]) -> list[float] | None:
    """Seconds to process per recording, from the utt2dur beside wav.scp."""
    path = os.path.join(os.path.dirname(script), "utt2dur")
    seconds = read_map(path, 1) if exists(path) else {}
    try:
        return [sum(float(seconds[key]) for key in recording.utterances) for recording in recordings]
    except (KeyError, ValueError):
        return None


class Recordings:
    """Each recording with the utterances to cut from it, so that it is decoded once."""

    def __init__(self, rspecifier: str, segments: str = "", shard: Shard = WHOLE) -> None:
        specifier = parse_specifier(rspecifier)
        self.name = specifier.name
        self.permissive = "p" in specifier.flags
        self._segments_name = segments
        self._segments: dict[str, dict[str, Segment | None]] = {}
        for key, value in (read_map(segments, 3) if segments else {}).items():
            with error_context(f"{segments}: key {key}"):
                segment = Segment.parse(value)
            self._segments.setdefault(segment.recording, {})[key] = segment
        self._listed: list[Recording] | None = None
        self.utterance_count: int | None = None
        if specifier.script:
            listed = list(self._with_utterances(iter(read_map(self.name).items())))
            self._listed = listed if shard == WHOLE else [*shard.take(listed, _durations(self.name, listed))]
            protect(recording.source for recording in listed if isinstance(recording.source, str))
            self.utterance_count = sum(len(recording.utterances) for recording in self._listed)
        else:
            require(shard == WHOLE, "--shard needs the audio as scp:wav.scp")

    def __iter__(self) -> Iterator[Recording]:
        if self._listed is not None:
            return fetching_ahead(self._listed, lambda recording: recording.source, _FETCHED_BYTES)
        return self._with_utterances(read_archive(self.name, _read_wav_entry))

    def _with_utterances(self, sources: Iterator[tuple[str, str | bytes]]) -> Iterator[Recording]:
        unseen = dict(self._segments)
        for key, source in sources:
            if not self._segments_name:
                yield Recording(key, source, {key: None})
            elif key in unseen:
                yield Recording(key, source, unseen.pop(key))
        if unseen:
            raise SpkrecError(f"{self._segments_name}: {self.name} has no recording {some(list(unseen))}")
