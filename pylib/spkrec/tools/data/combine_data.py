"""Join data directories.

Example:
  spkrec combine-data data/a data/b data/both

The output comes last, and must not hold a data directory yet. An optional file is kept if every input has it.
"""

import os

from spkrec.errors import require
from spkrec.io.datadir import combine, read_data
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("inputs", "Kaldi data directories", "+")
    parser.operand("output", "the new data directory")
    parser.option("overwrite", False, "replace a data directory at the output")


def run(args: Args) -> None:
    # Kaldi's script takes the output first; that habit must not cost anyone their last input.
    is_taken = os.path.exists(os.path.join(args.output, "utt2spk"))
    require(args.overwrite or not is_taken, f"{args.output} already holds data; the output comes last")
    parts = [read_data(folder) for folder in args.inputs]
    combined = combine(parts)
    for name in sorted({name for part in parts for name in part.files} - {*combined.files, "spk2utt"}):
        say(f"left out {name}, which not every input has")
    combined.write(args.output)
    say(f"{args.output}: {combined.summary()}")
