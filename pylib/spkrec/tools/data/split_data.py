"""Split a data directory into parts of equal duration.

Example:
  spkrec split-data data/train 4

Writes DATA/splitN/1 to N. A recording's segments stay together. Parts are balanced by utt2dur, or by count
without it. Recipes need no split: tools take --shard.
"""

import os

from spkrec.errors import require
from spkrec.io.datadir import group_by_value, read_data
from spkrec.io.shards import Shard
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("data", "a Kaldi data directory")
    parser.operand("parts", "how many")
    parser.option("by_speaker", False, "keep each speaker's utterances together instead")


def run(args: Args) -> None:
    data = read_data(args.data)
    recording_of = {key: data.recording_of(key) for key in data.speaker_of}
    groups = list(group_by_value(data.speaker_of if args.by_speaker else recording_of).values())
    is_possible = args.parts.isdecimal() and 1 <= int(args.parts) <= len(groups)
    require(is_possible, f"{args.data} splits into 1 to {len(groups)} parts, not {args.parts}")
    seconds, parts = data.files.get("utt2dur", {}), int(args.parts)
    weights = [sum(float(seconds.get(key, 1)) for key in group) for group in groups]
    for part in range(1, parts + 1):
        keys = [key for group in Shard(part, parts).take(groups, weights) for key in group]
        data.subset(keys).write(os.path.join(args.data, f"split{parts}", str(part)))
    say(f"wrote {os.path.join(args.data, f'split{parts}')}")
