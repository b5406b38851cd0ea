"""Audio files and pipes to one channel of samples on the 16-bit scale, at a chosen rate."""

import struct
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from spkrec.errors import SpkrecError, error_context, require
from spkrec.io.codec import MAX_OBJECT_BYTES, check_finite
from spkrec.io.containers import WavLayout, check_container
from spkrec.io.files import open_file, reading
from spkrec.numerics.arrays import Array
from spkrec.settings import Settings, setting

AUDIO_SUFFIXES = (".wav", ".flac", ".sph", ".ogg", ".oga", ".opus", ".mp3")
MAX_HOURS = 12
RATES = range(1000, 768001)
FULL_SCALE = 32768
_BLOCK_SAMPLES = 1 << 18
_SPOOL_BYTES = 1 << 24
_UNKNOWN_LENGTH = 2**63 - 1
# An MP3 file with no index only has an estimate of its length.
_MP3_SHORTFALL = 0.05


@dataclass(frozen=True)
class AudioSettings(Settings):
    channel: int = setting(-1, "channel to take, from 0; -1 averages them all", low=-1)
    allow_downsample: bool = setting(True, "resample audio whose rate is too high")
    allow_upsample: bool = setting(True, "resample audio whose rate is too low")


@contextmanager
def _spooled(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        while piece := stream.read(1 << 20):
            spool.write(piece)
            require(spool.tell() <= MAX_OBJECT_BYTES, "it is over the limit of 4 GiB for piped audio")
        spool.seek(0)
        yield spool


@contextmanager
def _sound_file(stream: IO[bytes], layout: WavLayout | None) -> Iterator[Any]:
    import soundfile

    stream.seek(0)
    if layout and layout.claimed_bytes != layout.data_bytes:
        with _spooled(stream) as copy:
            copy.seek(layout.data_start - 4)
            copy.write(struct.pack("<I", min(layout.data_bytes, 0xFFFFFFFF)))
            with _sound_file(copy, None) as sound:
                yield sound
        return
    try:
        with soundfile.SoundFile(stream, "r") as sound:
            yield sound
    except soundfile.LibsndfileError as error:
        cause = error.error_string.rstrip(".") or "the decoder gave up"
        raise SpkrecError(f"corrupt, or not WAV, FLAC, SPHERE, Ogg or MP3 audio ({cause})") from None


def _check_length(samples: int, rate: int) -> None:
    require(rate in RATES, f"its header gives a sample rate of {rate} Hz")
    if samples > MAX_HOURS * 3600 * rate:
        raise SpkrecError(f"it lasts {samples / rate / 3600:.0f} hours, and the limit is {MAX_HOURS}")


def _mono_blocks(sound: Any, channel: int) -> Iterator[Array]:
    require(channel < sound.channels, f"--channel={channel}, but it has {sound.channels}, counted from 0")
    if sound.frames != _UNKNOWN_LENGTH:
        _check_length(sound.frames, sound.samplerate)
    shares = np.full(sound.channels, FULL_SCALE / sound.channels, np.float32)
    count = 0
    while len(block := sound.read(_BLOCK_SAMPLES // sound.channels, "float32", always_2d=True)):
        count += len(block)
        _check_length(count, sound.samplerate)
        require(np.abs(check_finite(block)).max() <= FULL_SCALE, "its samples are far outside -1 to 1")
        yield block @ shares if channel < 0 < sound.channels - 1 else block[:, max(channel, 0)] * FULL_SCALE
    expected = sound.frames * (1 - _MP3_SHORTFALL) if sound.format == "MP3" else sound.frames
    is_whole = sound.frames == _UNKNOWN_LENGTH or count >= expected
    require(is_whole, f"truncated: it has {count} of the {sound.frames} samples in its header")


def _resampled(blocks: Iterator[Array], source: int, rate: int, settings: AudioSettings) -> Iterator[Array]:
    if source == rate:
        yield from blocks
        return
    import soxr

    allowed = settings.allow_downsample if source > rate else settings.allow_upsample
    require(allowed, f"its rate is {source} Hz, not {rate} Hz, and resampling is switched off")
    require(source in RATES, f"its header gives a sample rate of {source} Hz")
    resampler = soxr.ResampleStream(source, rate, 1)
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


def decode(stream: IO[bytes], rate: int, settings: AudioSettings) -> Array:
    """Samples as int16 where the file holds just that, and as float32 otherwise."""
    layout = check_container(stream)
    if layout and layout.is_mono_pcm16 and layout.rate == rate and settings.channel <= 0:
        _check_length(layout.data_bytes // 2, rate)
        return np.frombuffer(stream.read(layout.data_bytes // 2 * 2), "<i2")
    samples = bytearray()  # grows in place, where joining blocks would need twice the memory
    with _sound_file(stream, layout) as sound:
        for block in _resampled(_mono_blocks(sound, settings.channel), sound.samplerate, rate, settings):
            samples += block.data
    return np.frombuffer(samples, np.float32)


def stored_rate(stream: IO[bytes]) -> int:
    stream.seek(0)
    if layout := check_container(stream):
        return layout.rate
    with _sound_file(stream, None) as sound:
        return int(sound.samplerate)


def seekable(stream: IO[bytes]) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(stream) if stream.seekable() else _spooled(stream)


@contextmanager
def open_audio(source: str) -> Iterator[IO[bytes]]:
    """Open a wav.scp value: a path, or a command that ends in `|`."""
    with reading(source) as stream, error_context(source), seekable(stream) as whole:
        yield whole


def read_duration(path: str) -> float:
    """Seconds, from the header alone."""
    with open_file(path) as stream, error_context(path):
        layout = check_container(stream)
        if layout and layout.is_mono_pcm16 and layout.rate:
            return layout.data_bytes / 2 / layout.rate
        with _sound_file(stream, layout) as sound:
            return float(0 if sound.frames == _UNKNOWN_LENGTH else sound.frames / sound.samplerate)
