"""Check a data directory.

Example:
  spkrec validate-data data/train

Lines may be in any order. See also fix-data.
"""

import os

from spkrec.errors import error_context
from spkrec.io.audio import read_duration
from spkrec.io.datadir import read_data
from spkrec.io.recordings import is_plain_file
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("data", "a Kaldi data directory")
    parser.option("check_audio", True, "open each audio file's header; commands in wav.scp are not run")


def run(args: Args) -> None:
    data = read_data(args.data)
    for key, source in data.files.get("wav.scp", {}).items() if args.check_audio else ():
        with error_context(f"{os.path.join(args.data, 'wav.scp')}: key {key}"):
            if is_plain_file(source):
                read_duration(source)
    print(f"{args.data}: valid, {data.summary()}")
