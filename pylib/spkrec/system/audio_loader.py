"""A user's audio to samples, refusing what would give a meaningless answer."""

from collections.abc import Collection
from typing import IO, NamedTuple

from spkrec.errors import NoSpeechError, SpkrecError, require
from spkrec.features.frontend import FrontEnd
from spkrec.features.network_front_end import NetworkFrontEnd
from spkrec.features.pieces import Samples
from spkrec.features.speech_check import LEAST_BANDWIDTH, TELEPHONE_RATE, lacks_high_band, speech_fault
from spkrec.io.audio import AudioSettings, read_blocks, seekable, stored_rate
from spkrec.io.samples import load_samples, middle_of
from spkrec.numerics.arrays import Array
from spkrec.system.audio_sources import Audio, open_source


def _is_mono(stream: IO[bytes]) -> bool:
    """A damaged file counts too, and gets its message when it is read."""
    try:
        next(read_blocks(stream, stored_rate(stream), AudioSettings(channel=1)), None)
    except SpkrecError:
        return True
    return False


class AudioLoader(NamedTuple):
    """What a system hears: its rate, the highest frequency that it listens to, and its usual channel.

    A pretrained system takes narrow-band audio too, and its own detector says what is speech.
    """

    rate: int
    highest: float
    channel: int = -1
    is_pretrained: bool = False

    @classmethod
    def for_front_ends(
        cls, front_ends: Collection[FrontEnd | NetworkFrontEnd], channel: int = -1
    ) -> "AudioLoader":
        rate, highest = next(iter(front_ends)).rate, max(front_end.band[1] for front_end in front_ends)
        is_pretrained = all(isinstance(item, NetworkFrontEnd) and item.detector for item in front_ends)
        return cls(rate, highest, channel, is_pretrained)

    def _advice(self, rate: int) -> str:
        return (
            f"but this system listens up to {self.highest:g} Hz; for such audio, train a system with "
            f"egs/custom/run.sh --sample-rate {rate}"
        )

    def _suits(self, rate: int) -> bool:
        return rate >= TELEPHONE_RATE if self.is_pretrained else rate / 2 >= LEAST_BANDWIDTH * self.highest

    def decode(self, stream: IO[bytes], channel: int | None) -> Samples:
        """A `channel` of None is the system's, or the only one that the audio has."""
        if channel is None:
            channel = -1 if self.channel > 0 and _is_mono(stream) else self.channel
        self.check_rate(stored_rate(stream))
        return load_samples(stream, self.rate, AudioSettings(channel))

    def load(self, audio: Audio, rate: int | None, channel: int | None) -> Samples:
        """Long audio stays out of memory until it is sliced."""
        with open_source(audio, rate) as opened, seekable(opened) as stream:
            return self.decode(stream, channel)

    def read(self, audio: Audio, rate: int | None, channel: int | None) -> Array:
        return self.load(audio, rate, channel)[:]

    def check_rate(self, stored: int) -> None:
        kind = "telephone-rate audio" if stored == TELEPHONE_RATE else "its rate is too low"
        advice = f"and the least is {TELEPHONE_RATE}" if self.is_pretrained else self._advice(stored)
        require(self._suits(stored), f"{kind}, at {stored} Hz, {advice}")

    def check_speech(self, samples: Array) -> None:
        if not self.is_pretrained and (fault := speech_fault(samples, self.rate)):
            raise NoSpeechError(f"no speech: {fault}")

    def check_bandwidth(self, samples: Samples) -> None:
        """For telephone speech that was saved at a higher rate. Long audio is judged by its middle."""
        require(
            self._suits(TELEPHONE_RATE) or not lacks_high_band(middle_of(samples), self.rate),
            f"telephone audio, with nothing above 4000 Hz, {self._advice(TELEPHONE_RATE)}",
        )
