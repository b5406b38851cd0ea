"""Join jobs' feature tables, and account for lost utterances.

Example:
  spkrec gather-features --jobs=4 exp/mfcc/train

Joins FOLDER/feats.J.scp into feats.scp, and FOLDER/lost.J into lost.
"""

import os

from spkrec.errors import require
from spkrec.io.files import concatenate
from spkrec.io.text import read_keys, read_map
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser

_NAMED_HERE = 5
# A smaller set may lose as many as one of this size, so that one silent file does not stop a run.
_SMALL_SET = 30


def configure(parser: Parser) -> None:
    parser.operand("folder", "where compute-features' jobs wrote")
    parser.option("jobs", 1, "how many there were")
    parser.option("max_lost", 0.1, "fail when more than this share of the utterances is lost")


def run(args: Args) -> None:
    jobs = range(1, args.jobs + 1)
    scripts = [os.path.join(args.folder, f"feats.{job}.scp") for job in jobs]
    listing = os.path.join(args.folder, "lost")
    concatenate([f"{listing}.{job}" for job in jobs], listing)
    lost, kept = read_map(listing), len(read_keys(scripts))
    for key in list(lost)[:_NAMED_HERE]:
        say(f"lost {key}: {lost[key]}")
    count = f"{len(lost)} of {kept + len(lost)} utterances are lost, all named in {os.path.abspath(listing)}"
    require(
        kept and len(lost) <= args.max_lost * max(_SMALL_SET, kept + len(lost)),
        f"{count}; --max-lost allows a share of {args.max_lost:g}",
    )
    if lost:
        say(count)
    concatenate(scripts, os.path.join(args.folder, "feats.scp"))
