"""Hold some of each speaker's utterances out of a data directory.

Example:
  spkrec hold-out --share=0.2 data/train exp/split

Writes OUTPUT/train and OUTPUT/test. A speaker with one utterance is only in train. See also search-ldrl.
"""

import os

from spkrec.corpora.hold_out import hold_out
from spkrec.errors import error_context, require
from spkrec.io.datadir import read_data
from spkrec.io.text import read_keys
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("data", "a Kaldi data directory")
    parser.operand("output", "gets train and test")
    parser.option("share", 0.2, "of each speaker's utterances")
    parser.option("seed", 0, "for drawing them")
    parser.repeatable("lost", "utterances known to have no features, which stay in train")


def run(args: Args) -> None:
    folders = [os.path.join(args.output, name) for name in ("train", "test")]
    require(
        os.path.realpath(args.data) not in map(os.path.realpath, folders),
        f"{args.data} would be overwritten; choose another output",
    )
    data, lost = read_data(args.data), read_keys(args.lost)
    with error_context(args.data):
        parts = hold_out(data, args.share, args.seed, lost)
    for folder, part in zip(folders, parts, strict=True):
        part.write(folder)
    say(f"held out {parts[1].summary()}")
