"""Choose the sample rate that suits some recordings.

Example:
  spkrec choose-rate data/train/wav.scp rate

Writes 8000 if two of eleven, evenly spread, have a telephone's bandwidth or near it, and otherwise 16000.
"""

from contextlib import suppress

from spkrec.errors import SpkrecError
from spkrec.features.speech_check import LEAST_BANDWIDTH, TELEPHONE_RATE, lacks_high_band
from spkrec.io.audio import AudioSettings, decode, stored_rate
from spkrec.io.recordings import Recording
from spkrec.io.text import read_map, write_lines
from spkrec.log import say
from spkrec.numerics.arrays import spread
from spkrec.tools.common.options import Args, Parser

_SAMPLED_RECORDINGS = 11
_WIDEBAND_RATE = 16000


def configure(parser: Parser) -> None:
    parser.operand("script", "a wav.scp")
    parser.operand("rate", "the file to write")


def _is_narrow(recording: Recording) -> bool:
    # Computing its features will name any fault.
    with suppress(SpkrecError, OSError), recording.opened() as stream:
        samples = decode(stream, _WIDEBAND_RATE, AudioSettings())
        return stored_rate(stream) < LEAST_BANDWIDTH * _WIDEBAND_RATE or lacks_high_band(
            samples, _WIDEBAND_RATE
        )
    return False


def run(args: Args) -> None:
    sources = read_map(args.script)
    sampled = spread(list(sources), _SAMPLED_RECORDINGS)
    narrow = sum(_is_narrow(Recording(key, sources[key], {})) for key in sampled)
    rate = TELEPHONE_RATE if narrow >= min(2, len(sampled)) else _WIDEBAND_RATE
    if narrow:
        say(f"{narrow} of {len(sampled)} recordings are telephone audio; the system works at {rate} Hz.")
    write_lines(args.rate, [str(rate)])
