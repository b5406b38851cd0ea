"""What every audio decoder gives, and the limits that all of them keep."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from spkrec.errors import SpkrecError, require
from spkrec.numerics.arrays import Array

MAX_HOURS = 12
RATES = range(1000, 768001)
BLOCK_SAMPLES = 1 << 18  # over all channels


class Block(NamedTuple):
    samples: Array  # float32 from -1 to 1: (samples, channels)
    rate: int  # which can change where files were joined


class Decoder(Protocol):
    def rate(self) -> int: ...

    def seconds(self) -> float:
        """Found as cheaply as the format allows, and never an estimate."""

    def blocks(self) -> Iterator[Block]: ...


def checked_rate(rate: int) -> int:
    require(rate in RATES, f"its header gives a sample rate of {rate} Hz")
    return rate


def check_duration(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600 + 1:  # an encoder pads a file of just that length
        raise SpkrecError(f"it lasts {seconds / 3600:.1f} hours or more, and the limit is {MAX_HOURS}")


def decoded_seconds(decoder: Decoder) -> float:
    seconds = 0.0
    for block in decoder.blocks():
        seconds += len(block.samples) / checked_rate(block.rate)
        check_duration(seconds)
    return seconds
