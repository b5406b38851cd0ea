"""Shrink a UBM's size and an extractor's rank to what the features can support.

Example:
  spkrec choose-sizes --num-components=256 --rank=100 scp:feats.scp exp/mfcc

Writes the config files components.conf and rank.conf. If either has shrunk, sizes.notes tells the report.
"""

import os

from spkrec.errors import require
from spkrec.io.tables import Table
from spkrec.io.text import write_lines
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser

_SAMPLED_UTTERANCES = 200
_FRAMES_PER_COMPONENT = 100
_UTTERANCES_PER_RANK = 3


def configure(parser: Parser) -> None:
    parser.operand("rspecifier", "features, as scp:FILE")
    parser.operand("output", "a folder")
    parser.option("num_components", 256, "most Gaussians")
    parser.option("rank", 0, "most dimensions, or 0 where no extractor is trained")


def run(args: Args) -> None:
    script = os.path.abspath(args.rspecifier.partition(":")[2])
    require(os.path.exists(script), f"{script} is missing; run the earlier stages first")
    table = Table(args.rspecifier)
    require(table.locations, f"{args.rspecifier}: give a script that is not empty")
    utterances = len(table.locations or ())
    shapes = [frames.shape for _, frames in table.sample(_SAMPLED_UTTERANCES)]
    frames = sum(shape[0] for shape in shapes) * utterances // len(shapes)
    components = min(args.num_components, 1 << max(0, (frames // _FRAMES_PER_COMPONENT).bit_length() - 1))
    rank = min(args.rank, max(2, utterances // _UTTERANCES_PER_RANK), components * shapes[0][-1])
    notes = []
    if (components, rank) != (args.num_components, args.rank):
        sizes = f"{components} Gaussians" + (f" and a rank of {rank}" if rank else "")
        notes.append(
            f"{table.name} has {utterances} utterances and about {frames} frames, so it gets {sizes}."
        )
        say(notes[0])
    write_lines(os.path.join(args.output, "components.conf"), [f"--num-components={components}"])
    write_lines(os.path.join(args.output, "rank.conf"), [f"--rank={rank}"])
    write_lines(os.path.join(args.output, "sizes.notes"), notes)
