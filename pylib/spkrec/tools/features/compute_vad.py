"""Mark the frames that hold speech, by their energy.

Example:
  spkrec compute-vad --vad-energy-threshold=5.5 scp:mfcc.scp ark:vad.ark

Writes 1 for speech and 0 for silence. See also select-voiced-frames.
"""

from dataclasses import asdict

import numpy as np

from spkrec.errors import require
from spkrec.features.vad import VadSettings, voiced_frames
from spkrec.numerics.arrays import Array
from spkrec.tools.common.mapping import add_tables, map_frames
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    add_tables(parser, "features with a log energy", "a vector per utterance")
    parser.option("energy_column", 0, "where the log energy is; -1, the last, for HTK-style features")
    parser.settings(VadSettings)


def run(args: Args) -> None:
    settings, column = from_args(VadSettings, args), args.energy_column

    def decisions(frames: Array) -> Array:
        require(-frames.shape[1] <= column < frames.shape[1], f"it has no column {column}")
        return voiced_frames(frames[:, column], settings).astype(np.float32)

    map_frames(args, decisions, settings=asdict(settings))
