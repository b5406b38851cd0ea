"""A user's audio to samples, refusing what would give a meaningless answer."""

import io
import os
from typing import IO, NamedTuple

import numpy as np

from spkrec.errors import NoSpeechError, error_context, require
from spkrec.features.speech_check import LEAST_BANDWIDTH, TELEPHONE_RATE, lacks_high_band, speech_fault
from spkrec.io.audio import RATES, AudioSettings, decode, seekable, stored_rate
from spkrec.io.files import open_file
from spkrec.numerics.arrays import Array

Audio = str | os.PathLike[str] | Array

_MOST_CHANNELS = 64
_LOUDEST_FLOAT = 16


def naming(audio: Audio) -> error_context:
    is_audio = isinstance(audio, str | os.PathLike | np.ndarray)
    require(is_audio, f"audio is one path or one NumPy array, and not a {type(audio).__name__}")
    return error_context("the array" if isinstance(audio, np.ndarray) else os.fspath(audio))


def _as_wav(samples: Array, rate: int | None) -> IO[bytes]:
    """So that arrays go the same way as files."""
    import soundfile

    require(rate and int(rate) in RATES, "give its sample rate in Hz, as rate=16000")
    is_shaped = samples.ndim == 1 or (samples.ndim == 2 and 0 < samples.shape[1] <= _MOST_CHANNELS)
    require(is_shaped, f"its shape is {samples.shape}, not (samples,) or (samples, channels)")
    if samples.dtype in (np.int16, np.int32):
        samples = samples / np.float32(np.iinfo(samples.dtype).max + 1)
    is_scaled = samples.dtype.kind == "f" and not (np.abs(samples) > _LOUDEST_FLOAT).any()
    require(is_scaled, "its samples must be int16, int32, or floats from -1 to 1")
    stream = io.BytesIO()
    soundfile.write(stream, samples.astype(np.float32), int(rate or 0), "FLOAT", format="WAV")
    stream.seek(0)
    return stream


class AudioLoader(NamedTuple):
    """What a system hears: its rate, and the highest frequency that it listens to."""

    rate: int
    highest: float

    def _advice(self, rate: int) -> str:
        return (
            f"but this system listens up to {self.highest:g} Hz; for such audio, train a system with "
            f"egs/custom/run.sh --sample-rate {rate}"
        )

    def _suits(self, rate: int) -> bool:
        return rate / 2 >= LEAST_BANDWIDTH * self.highest

    def read(self, audio: Audio, rate: int | None, channel: int) -> Array:
        """A path is only ever a file, never a command."""
        opened = _as_wav(audio, rate) if isinstance(audio, np.ndarray) else open_file(os.fspath(audio))
        with opened, seekable(opened) as stream:
            samples, own = decode(stream, self.rate, AudioSettings(channel)), stored_rate(stream)
        self.check_rate(own)
        return samples

    def check_rate(self, own: int) -> None:
        kind = "telephone-rate audio" if own == TELEPHONE_RATE else "its rate is too low"
        require(self._suits(own), f"{kind}, at {own} Hz, {self._advice(own)}")

    def check(self, samples: Array) -> None:
        self.check_speech(samples)
        self.check_bandwidth(samples)

    def check_speech(self, samples: Array) -> None:
        if fault := speech_fault(samples, self.rate):
            raise NoSpeechError(f"no speech: {fault}")

    def check_bandwidth(self, samples: Array) -> None:
        """For telephone speech that was saved at a higher rate."""
        require(
            self._suits(TELEPHONE_RATE) or not lacks_high_band(samples, self.rate),
            f"telephone audio, with nothing above 4000 Hz, {self._advice(TELEPHONE_RATE)}",
        )
