"""Sort a data directory and keep what all its files agree on.

Example:
  spkrec fix-data data/train

Names each utterance that it drops, and first copies the files to a new folder under DATA/.backup.
See also validate-data.
"""

import os
import shutil
import tempfile
import time

from spkrec.errors import require
from spkrec.io.datadir import FILES, read_unchecked, validate
from spkrec.io.overwriting import in_place
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("data", "a Kaldi data directory, changed in place")


def run(args: Args) -> None:
    data = read_unchecked(args.data, allow_repeats=True)
    fixed = data.subset(data.complete_utterances())
    require(fixed.speaker_of, f"{args.data}: no utterance is in all of its files, so nothing was changed")
    validate(fixed, args.data)
    backups = os.path.join(args.data, ".backup")
    os.makedirs(backups, exist_ok=True)
    backup = tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=backups)
    for name in FILES.keys() & os.listdir(args.data):
        shutil.copy2(os.path.join(args.data, name), backup)
    with in_place():
        fixed.write(args.data)
    listings = [keys for name, keys in data.files.items() if FILES[name][0] == "utterance"]
    recordings = {} if "segments" in data.files else data.files.get("wav.scp", {})
    named = set(recordings).union(*listings)
    for key in sorted(named - fixed.speaker_of.keys()):
        say(f"dropped {key}: not every file has it")
    say(f"kept {fixed.summary()}; the old files are in {backup}")
