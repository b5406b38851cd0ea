"""Audio files and pipes to one channel of samples on the 16-bit scale, at a chosen rate."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import IO

import numpy as np

from spkrec.errors import error_context, require
from spkrec.io.codec import MAX_OBJECT_BYTES, check_finite
from spkrec.io.containers import WavLayout, check_size, wav_layout, without_id3
from spkrec.io.decoder import BLOCK_SAMPLES, Block, Decoder, check_duration, checked_rate
from spkrec.io.decoder import RATES as RATES
from spkrec.io.files import open_file, reading
from spkrec.limits import named
from spkrec.numerics.arrays import Array
from spkrec.settings import Settings, setting

_SUFFIXES = """
    wav wave bwf rf64 w64 flac sph nist aif aiff aifc au snd caf voc sf sox wv ape tta
    ogg oga opus spx mp3 mp2 mpa mpga m4a m4b m4r aac adts ac3 eac3 wma amr awb 3ga mka weba gsm dts ra
    mp4 m4v mov qt 3gp 3gpp 3g2 webm mkv ogv avi wmv asf flv f4v mpg mpeg vob ts mts m2ts mxf nut rm
"""
AUDIO_SUFFIXES = tuple(f".{suffix}" for suffix in _SUFFIXES.split())
FULL_SCALE = 32768
_SPOOL_BYTES = 1 << 24
_PLAIN_MAGIC = (b"NIST_1A", b"RIFX", b"FORM", b".snd", b"caff", b"riff")
# Channels cancel when their mix has less than this share of the energy that unrelated ones would give.
_CANCELLING_SHARE = 0.1


@dataclass(frozen=True)
class AudioSettings(Settings):
    channel: int = setting(-1, "channel to take, from 0; -1 averages them all", low=-1)
    allow_downsample: bool = setting(True, "resample audio whose rate is too high")
    allow_upsample: bool = setting(True, "resample audio whose rate is too low")


class _Wav16:
    """The commonest file of all, 16-bit WAV, needs no library."""

    def __init__(self, wav: WavLayout) -> None:
        self._wav = wav
        self.channels = wav.channels

    def rate(self) -> int:
        return checked_rate(self._wav.rate)

    def seconds(self) -> float:
        return self._wav.samples.size // (2 * self.channels) / self.rate()

    def stored_blocks(self, count: int) -> Iterator[Array]:
        """Of `count` samples from each channel, interleaved."""
        check_duration(self.seconds())
        width = 2 * self.channels
        while len(data := self._wav.samples.read(count * width)) >= width:
            yield np.frombuffer(data, "<i2", len(data) // width * self.channels)

    def blocks(self) -> Iterator[Block]:
        for samples in self.stored_blocks(BLOCK_SAMPLES // self.channels):
            yield Block(samples.reshape(-1, self.channels) * np.float32(1 / FULL_SCALE), self.rate())


def _decoder(stream: IO[bytes]) -> Decoder:
    """Chosen by the content, never by the name. Each library is imported only for the files that need it."""
    file = without_id3(stream)
    magic = file.at(0, 12)
    plain = None
    if magic.startswith((b"RIFF", b"RF64", b"BW64")) and magic.endswith(b"WAVE"):
        wav = wav_layout(file)
        if (wav.encoding, wav.bits) == (1, 16) and wav.channels:
            return _Wav16(wav)
        from spkrec.io.lossless import Plain

        plain = Plain.open_wav(wav)
    elif magic.startswith(b"fLaC"):
        from spkrec.io.lossless import Flac

        return Flac(file)
    else:
        check_size(file)
        if magic.startswith(_PLAIN_MAGIC):
            from spkrec.io.lossless import Plain

            plain = Plain.open(file)
    if plain:
        return plain
    from spkrec.io.compressed import Compressed

    return Compressed(file)


class _Mixer:
    """Averages channels. One that is wired the other way round, and so cancels the rest, is turned over."""

    def __init__(self) -> None:
        self._shares: Array = np.empty(0, np.float32)

    def mix(self, samples: Array, energy: float) -> Array:
        channels = samples.shape[1]
        if len(self._shares) != channels:
            self._shares = np.full(channels, FULL_SCALE / channels, np.float32)
        mixed: Array = samples @ self._shares
        if float(mixed @ mixed) < _CANCELLING_SHARE * energy * (FULL_SCALE / channels) ** 2:
            products = samples.T @ samples
            with_loudest = products[products.diagonal().argmax()]
            is_opposed = (with_loudest < 0) != (with_loudest[0] < 0)
            self._shares = np.where(is_opposed, -1, 1).astype(np.float32) * (FULL_SCALE / channels)
            mixed = samples @ self._shares
        return mixed


def _checked_energy(samples: Array) -> float:
    """One pass finds the energy, and whether any sample can be wild."""
    flat = samples.ravel("K")
    with np.errstate(all="ignore"):
        energy = float(flat @ flat)
    if not energy <= FULL_SCALE**2:
        require(np.abs(check_finite(samples)).max() <= FULL_SCALE, "its samples are far outside -1 to 1")
    return energy


def _mono_blocks(blocks: Iterable[Block], channel: int) -> Iterator[Block]:
    mixer, seconds = _Mixer(), 0.0
    for samples, rate in blocks:
        channels = samples.shape[1]
        require(channel < channels, f"{named('channel', channel)}, but it has {channels}, counted from 0")
        seconds += len(samples) / checked_rate(rate)
        check_duration(seconds)
        energy = _checked_energy(samples)
        if channel < 0 and channels > 1:
            yield Block(mixer.mix(samples, energy), rate)
        else:
            yield Block(samples[:, max(channel, 0)] * FULL_SCALE, rate)


def _resampled(blocks: Iterable[Block], source: int, rate: int, settings: AudioSettings) -> Iterator[Array]:
    if source == rate:
        yield from (block.samples for block in blocks)
        return
    import soxr

    allowed = settings.allow_downsample if source > rate else settings.allow_upsample
    require(allowed, f"its rate is {source} Hz, not {rate} Hz, and resampling is switched off")
    resampler = soxr.ResampleStream(source, rate, 1)
    try:
        for block in blocks:
            yield resampler.resample_chunk(block.samples)
        yield resampler.resample_chunk(np.empty(0, np.float32), last=True)
    finally:
        # A traceback would keep it alive until exit, when nanobind prints a report of leaks.
        del resampler


def _converted(decoder: Decoder, rate: int, settings: AudioSettings) -> Iterator[Array]:
    for source, blocks in groupby(_mono_blocks(decoder.blocks(), settings.channel), attrgetter("rate")):
        yield from filter(len, _resampled(blocks, source, rate, settings))


def read_blocks(
    stream: IO[bytes], rate: int, settings: AudioSettings, most_samples: int = BLOCK_SAMPLES
) -> Iterator[Array]:
    """A seekable stream's samples, some seconds at a time: int16 where it holds just that, or else float32.

    `most_samples` sizes the int16 blocks. A truncated file can give blocks before its error.
    """
    decoder = _decoder(stream)
    if (
        isinstance(decoder, _Wav16)
        and (decoder.channels, decoder.rate()) == (1, rate)
        and settings.channel <= 0
    ):
        return decoder.stored_blocks(most_samples)
    return _converted(decoder, rate, settings)


def stored_rate(stream: IO[bytes]) -> int:
    return _decoder(stream).rate()


@contextmanager
def _spooled(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        while piece := stream.read(1 << 20):
            spool.write(piece)
            require(spool.tell() <= MAX_OBJECT_BYTES, "it is over the limit of 4 GiB for piped audio")
        spool.seek(0)
        yield spool


def seekable(stream: IO[bytes]) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(stream) if stream.seekable() else _spooled(stream)


@contextmanager
def open_audio(source: str) -> Iterator[IO[bytes]]:
    """Open a wav.scp value: a path, or a command that ends in `|`."""
    with reading(source) as stream, error_context(source), seekable(stream) as whole:
        yield whole


def read_duration(path: str) -> float:
    """Seconds, from the header alone where that can be trusted."""
    with open_file(path) as stream, error_context(path):
        return _decoder(stream).seconds()
