"""Plain samples and FLAC, which libsndfile reads exactly and fast."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import soundfile

from spkrec.errors import SpkrecError, require
from spkrec.io.containers import Excerpt, WavLayout
from spkrec.io.decoder import BLOCK_SAMPLES, Block, check_duration, checked_rate, decoded_seconds

# By a WAV header's encoding and bytes per sample.
_WAV_SUBTYPES = {
    (1, 1): "PCM_U8",
    (1, 2): "PCM_16",
    (1, 3): "PCM_24",
    (1, 4): "PCM_32",
    (3, 4): "FLOAT",
    (3, 8): "DOUBLE",
    (6, 1): "ALAW",
    (7, 1): "ULAW",
}
_PLAIN_SUBTYPES = {"PCM_S8", *_WAV_SUBTYPES.values()}
_FLAC_COUNT_BITS = 36


class _OnePass(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Or soundfile seeks after every block, which is slow in FLAC, and fails if its length is unknown."""
        return False


def _read_blocks(sound: Any) -> Iterator[Block]:
    while len(samples := sound.read(BLOCK_SAMPLES // sound.channels, "float32", always_2d=True)):
        yield Block(samples, sound.samplerate)


class Plain:
    """Uncompressed samples, in a file whose size has been checked."""

    def __init__(self, sound: Any) -> None:
        self._sound = sound

    @classmethod
    def open(cls, file: Excerpt, **layout: object) -> "Plain | None":
        with suppress(soundfile.LibsndfileError):
            sound = _OnePass(file, "r", **layout)
            if sound.subtype in _PLAIN_SUBTYPES:
                return cls(sound)
        return None

    @classmethod
    def open_wav(cls, wav: WavLayout) -> "Plain | None":
        """Without the header, whose length may be a placeholder."""
        subtype = _WAV_SUBTYPES.get((wav.encoding, (wav.bits + 7) // 8))
        if not subtype or not wav.channels:
            return None
        layout = {"samplerate": checked_rate(wav.rate), "channels": wav.channels, "subtype": subtype}
        return cls.open(wav.samples, format="RAW", endian="LITTLE", **layout)

    def rate(self) -> int:
        return checked_rate(self._sound.samplerate)

    def seconds(self) -> float:
        return int(self._sound.frames) / self.rate()

    def blocks(self) -> Iterator[Block]:
        check_duration(self.seconds())
        try:
            yield from _read_blocks(self._sound)
        except soundfile.LibsndfileError as error:
            raise SpkrecError(f"corrupt ({error.error_string.rstrip('.')})") from None


class Flac:
    """The header's count of samples is 0 after a pipe, and is the source's after `ffmpeg -c copy`."""

    def __init__(self, file: Excerpt) -> None:
        self._file = file
        header = file.at(0, 54)
        require(len(header) >= 42, "truncated: its FLAC header is incomplete")
        fields = int.from_bytes(header[18:26], "big")
        self._rate = checked_rate(fields >> 44)
        self._stated = fields % (1 << _FLAC_COUNT_BITS)
        self._is_from_ffmpeg = header[50:] in (b"Lavf", b"ffmp")
        # libsndfile would stop at the stated count, so it is told of none.
        self._uncounted = header[:18] + (fields - self._stated).to_bytes(8, "big")

    def rate(self) -> int:
        return self._rate

    def _reaches_stated_end(self) -> bool:
        self._file.seek(0)
        with suppress(soundfile.LibsndfileError), soundfile.SoundFile(self._file, "r") as sound:
            sound.seek(self._stated - 1)
            return True
        return False

    def seconds(self) -> float:
        if self._stated and (not self._is_from_ffmpeg or self._reaches_stated_end()):
            return self._stated / self._rate
        return decoded_seconds(self)

    def blocks(self) -> Iterator[Block]:
        check_duration(self._stated / self._rate)
        size = self._file.size
        if self._file.at(max(0, size - 128), 3) == b"TAG":  # ID3v1
            size -= 128
        count = 0
        try:
            with _OnePass(self._file.part(0, size, self._uncounted), "r") as sound:
                for block in _read_blocks(sound):
                    count += len(block.samples)
                    yield block
            if self._is_from_ffmpeg and count:
                return
        except soundfile.LibsndfileError:
            for block in self._rest_by_ffmpeg(self._file.part(0, size), count):
                count += len(block.samples)
                yield block
        require(
            count >= self._stated, f"truncated: it has {count} of the {self._stated} samples in its header"
        )

    @staticmethod
    def _rest_by_ffmpeg(file: Excerpt, done: int) -> Iterator[Block]:
        """libsndfile gives up at any bytes between frames. FFmpeg tells damage from a join or a tag."""
        from spkrec.io.compressed import Compressed

        for samples, rate in Compressed(file).blocks():
            if len(samples) > done:
                yield Block(samples[done:], rate)
            done = max(0, done - len(samples))
