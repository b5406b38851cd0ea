"""Take some speakers or utterances from a data directory.

Example:
  spkrec subset-data --speakers=100 --per-speaker=5 data/train data/small

Options combine, in the order listed. Counts take evenly spread items, so the result is repeatable.
"""

import os

from spkrec.errors import require
from spkrec.io.datadir import group_by_value, read_data
from spkrec.io.lookalikes import require_known
from spkrec.io.text import read_keys
from spkrec.log import say
from spkrec.numerics.arrays import spread
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("data", "a Kaldi data directory")
    parser.operand("output", "the new data directory")
    parser.option("utt_list", "", "keep the utterances in this file's first column", metavar="FILE")
    parser.option("spk_list", "", "keep the speakers in this file's first column", metavar="FILE")
    parser.option("speakers", 0, "keep this many speakers; 0 for all", low=0)
    parser.option("per_speaker", 0, "keep this many utterances of each; 0 for all", low=0)
    parser.option("utterances", 0, "keep this many utterances in all; 0 for all", low=0)


def _listed(path: str, known: set[str]) -> set[str]:
    keys = read_keys([path]) if path else known
    require_known(keys, known, f"{path}: the data has no")
    return keys


def _spread(items: list[str], count: int) -> list[str]:
    return spread(items, count or len(items))


def run(args: Args) -> None:
    require(os.path.realpath(args.data) != os.path.realpath(args.output), "the output must be another folder")
    data = read_data(args.data)
    utterances = _listed(args.utt_list, set(data.speaker_of))
    speakers = _listed(args.spk_list, set(data.speaker_of.values()))
    groups = group_by_value(
        {key: data.speaker_of[key] for key in utterances if data.speaker_of[key] in speakers}
    )
    keys = [
        key
        for name in _spread(list(groups), args.speakers)
        for key in _spread(groups[name], args.per_speaker)
    ]
    require(keys, "the subset would be empty")
    subset = data.subset(_spread(keys, args.utterances))
    subset.write(args.output)
    say(f"{args.output}: {subset.summary()}")
