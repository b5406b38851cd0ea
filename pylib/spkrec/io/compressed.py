"""Compressed audio, and the sound of videos, by FFmpeg's libraries."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter
from typing import Any

import av
import numpy as np

from spkrec.errors import SpkrecError, require
from spkrec.io.containers import Excerpt, mp3_indexed_frames, ogg_links
from spkrec.io.decoder import BLOCK_SAMPLES, Block, check_duration, checked_rate, decoded_seconds

# Formats whose truncation is found by other means, or that may start and end anywhere, as broadcasts do.
_FORGIVING = (
    *("mov", "matroska", "ogg", "wav", "avi", "asf", "flv"),
    *("mp3", "ac3", "eac3", "dts", "mpeg", "mpegts"),
)
# In these, a packet that does not decode is the only sign of truncation.
_STRICT = (
    *("aac", "loas", "flac", "wv", "ape", "tta", "amr", "gsm", "rm", "mxf", "nut"),
    *("aiff", "caf", "au", "w64", "voc", "ircam", "sox"),
)
_COUNTED = ("wv", "tta")  # whose header has the exact number of samples
# Playlists and the like, which name other files and URLs, are not on the list; nor could they open any.
_SELF_CONTAINED = {"format_whitelist": ",".join(_FORGIVING + _STRICT), "protocol_whitelist": "none"}
_MOST_BAD_SHARE = 0.01
# Between joined MP3 files lie tags, and a picture in one looks like many bad packets.
_MOST_BAD_SHARE_OF_MP3 = 0.5
_MP3_INDEX_SLACK = 2
_PACKETS_PER_OGG_PAGE = 255


@contextmanager
def _opened(file: Excerpt) -> Iterator[Any]:
    """The audio stream that FFmpeg would choose."""
    file.seek(0)
    try:
        with av.open(file, "r", container_options=dict(_SELF_CONTAINED)) as container:
            require(container.streams.audio, "it has no sound track")
            audio = container.streams.best("audio") or container.streams.audio[0]
            require(audio.codec_context, "its sound is in a codec that cannot be decoded")
            for stream in container.streams:
                if stream is not audio:
                    stream.discard = av.stream.Discard.all
            yield audio
    except av.FFmpegError as error:
        raise SpkrecError(f"corrupt, truncated, or not audio or video ({error.strerror})") from None


def _format_of(audio: Any) -> str:
    return str(audio.container.format.name).partition(",")[0]


def _packets(audio: Any) -> Iterator[Any]:
    """Those that hold anything."""
    failures = 0
    while True:
        try:
            for packet in audio.container.demux(audio):
                if packet.size:
                    failures = 0
                    yield packet
            return
        except av.InvalidDataError:
            # FFmpeg fails on an empty Opus packet, as Telegram for Apple's systems writes at the end.
            failures += 1
            if _format_of(audio) != "ogg" or failures > _PACKETS_PER_OGG_PAGE:
                raise


def _frames(file: Excerpt) -> Iterator[Any]:
    """As the ffmpeg program does, this steps over a packet that does not decode, but only over a few."""
    with _opened(file) as audio:
        kind, good, bad, ticks = _format_of(audio), 0, 0, 0
        if kind in ("mov", "matroska") and audio.container.duration:
            check_duration(audio.container.duration / av.time_base)
        for packet in _packets(audio):
            try:
                frames = audio.decode(packet)
            except av.FFmpegError:
                require(kind in _FORGIVING, f"truncated or corrupt, after {good} whole packets")
                bad += 1
            else:
                good += 1
                ticks += packet.duration or 0
                yield from frames
        yield from audio.decode(None)  # what the decoder has held back
        share = _MOST_BAD_SHARE_OF_MP3 if audio.codec_context.name.startswith("mp3") else _MOST_BAD_SHARE
        require(good, "truncated or corrupt: it has no samples")
        require(bad <= 2 + share * (good + bad), f"corrupt: {bad} of its {good + bad} packets do not decode")
        if kind in _COUNTED and ticks < (audio.duration or 0):
            raise SpkrecError(f"truncated: it has {ticks} of the {audio.duration} samples in its header")
        if kind == "mp3" and good + _MP3_INDEX_SLACK < (indexed := mp3_indexed_frames(file)):
            raise SpkrecError(f"truncated: it has {good} of the {indexed} frames in its index")


def _as_block(frame: Any) -> Block:
    stored = frame.to_ndarray()
    samples = stored.T if frame.format.is_planar else stored.reshape(frame.samples, -1)
    if stored.dtype.kind == "f":
        return Block(samples.astype(np.float32, copy=False), frame.rate)
    full_scale = 1 << frame.format.bits - 1
    centre = full_scale if stored.dtype.kind == "u" else 0
    return Block((samples.astype(np.float32) - centre) / np.float32(full_scale), frame.rate)


def _gathered(frames: Iterable[Any]) -> Iterator[Block]:
    """A codec's frames are too small to be worth NumPy's while."""
    for _, alike in groupby(frames, attrgetter("rate", "layout.name", "format.name")):
        queue = av.AudioFifo()
        for frame in alike:
            frame.pts = None
            queue.write(frame)
            if queue.samples * frame.layout.nb_channels >= BLOCK_SAMPLES:
                yield _as_block(queue.read())
        if rest := queue.read():
            yield _as_block(rest)


class Compressed:
    def __init__(self, file: Excerpt) -> None:
        self._file = file

    def _parts(self) -> Iterable[Excerpt]:
        return ogg_links(self._file) if self._file.at(0, 4) == b"OggS" else [self._file]

    def rate(self) -> int:
        """The first frame's: a header can give half of it, as HE-AAC's does."""
        frame = next(_frames(self._file), None)
        require(frame, "truncated or corrupt: it has no samples")
        return checked_rate(frame.rate if frame else 0)

    def seconds(self) -> float:
        """Without decoding, where packets are timed to the sample. The encoder's padding may be counted."""
        seconds = 0.0
        for part in self._parts():
            with _opened(part) as audio:
                kind = _format_of(audio)
                if kind == "mov" and audio.frames and audio.duration:
                    ticks = audio.duration
                elif kind in ("mp3", "aac", "ogg"):
                    ticks = sum(packet.duration or 0 for packet in _packets(audio))
                else:
                    return decoded_seconds(self)
                seconds += float(ticks * audio.time_base)
        return seconds

    def blocks(self) -> Iterator[Block]:
        for part in self._parts():
            yield from _gathered(_frames(part))
