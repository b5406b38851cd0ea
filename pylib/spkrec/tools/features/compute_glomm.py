"""Compute GLOMM-style features: a row for each glottal pulse.

Example:
  spkrec compute-glomm --sample-frequency=8000 --low-freq=300 --high-freq=3400 scp:wav.scp ark:pulses.ark

A row is the pulse's spectrum, real and imaginary parts in turn. Of the spectrum's options, only the rate and
the band apply. An utterance with no voiced frames is lost. See also compute-features --feature=glomm.
"""

from spkrec.features.glomm import PulseSettings, glomm
from spkrec.tools.common.audio_tools import add_audio_tables, map_any_length
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    add_audio_tables(parser)
    parser.settings(PulseSettings)


def run(args: Args) -> None:
    map_any_length(args, glomm, from_args(PulseSettings, args))
