"""Choose the sample rate that suits some recordings.

Example:
  spkrec choose-rate data/train/wav.scp rate

Writes 8000 if most of a few, evenly spread, are at a telephone's rate or near it, and otherwise 16000.
"""

from contextlib import suppress
from statistics import median_low

from spkrec.arrays import evenly_spaced
from spkrec.errors import SpkrecError
from spkrec.features.speech_check import LEAST_BANDWIDTH, TELEPHONE_RATE
from spkrec.io.audio import stored_rate
from spkrec.io.recordings import Recording
from spkrec.io.text import read_map, write_lines
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser

GROUP = "Used by recipes"

_SAMPLED_RECORDINGS = 5
_WIDEBAND_RATE = 16000


def configure(parser: Parser) -> None:
    parser.operand("script", "a wav.scp")
    parser.operand("rate", "the file to write")


def run(args: Args) -> None:
    sources, rates = list(read_map(args.script).items()), []
    for index in evenly_spaced(len(sources), _SAMPLED_RECORDINGS):
        key, source = sources[index]
        # Computing its features will name any fault.
        with suppress(SpkrecError, OSError), Recording(key, source, {}).opened() as stream:
            rates.append(stored_rate(stream))
    if is_narrow := rates and median_low(rates) < LEAST_BANDWIDTH * _WIDEBAND_RATE:
        say(f"The audio is at {median_low(rates)} Hz, so the system works at {TELEPHONE_RATE} Hz.")
    write_lines(args.rate, [str(TELEPHONE_RATE if is_narrow else _WIDEBAND_RATE)])
