"""Accounting for the utterances of a set that gave no features."""

import os

from spkrec.errors import require
from spkrec.io.text import write_map
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser

# Opens the cause of a clip that is lost only because a trained system would not answer it.
REFUSED = "the system refuses it"
_NAMED_HERE = 5
# A smaller set may lose as many as one of this size, so that one silent file does not stop a run.
_SMALL_SET = 30


def add_losses(parser: Parser) -> None:
    parser.option("lost", "", "list the lost utterances here, and hold them to --max-lost", metavar="FILE")
    parser.option("max_lost", 0.1, "fail when more than this share of the utterances is lost")


def account_for_losses(args: Args, lost: dict[str, str], kept: int) -> None:
    write_map(args.lost, lost)
    for key in list(lost)[:_NAMED_HERE]:
        say(f"lost {key}: {lost[key]}")
    total, unusable = kept + len(lost), sum(not cause.startswith(REFUSED) for cause in lost.values())
    count = f"{len(lost)} of {total} utterances are lost, all named in {os.path.abspath(args.lost)}"
    require(kept, count)
    is_bearable = unusable <= args.max_lost * max(_SMALL_SET, total)
    require(is_bearable, f"{count}; --max-lost allows a share of {args.max_lost:g}")
    if lost:
        say(count)
