"""What the tools that measure diarisation share."""

from spkrec.diarization.turns import Turn
from spkrec.errors import require, some
from spkrec.evaluation.diarization_report import Judged, judge
from spkrec.io.lookalikes import lookalike_hint
from spkrec.io.rttm import read_rttm, read_uem
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser


def add_judging(parser: Parser) -> None:
    parser.option("collar", 0.25, "seconds that DER forgives on each side of a reference's boundary", low=0)
    parser.option("uem", "", "score only these stretches: lines of `recording 1 start end`", metavar="FILE")


def judge_turns(args: Args, turns: dict[str, list[Turn]]) -> dict[str, Judged]:
    """Against `args.reference`. Recordings that only one side has are named."""
    reference, scored = read_rttm(args.reference), read_uem(args.uem) if args.uem else None
    source = args.uem or args.reference
    require(reference, f"{args.reference}: it has no SPEAKER lines")
    judged = judge(turns, reference, args.collar, scored)
    require(judged, f"{source}: it lists no recordings")
    missing, extra = sorted(judged.keys() - turns.keys()), sorted(turns.keys() - judged.keys())
    hint = lookalike_hint(missing, extra)
    require(
        not turns or len(extra) < len(turns),
        f"{source} has {some(missing)}, and {args.rttm} has {some(extra)}: no recording is in both{hint}",
    )
    if missing:
        say(f"warning: {args.rttm} has no turns for {some(missing)}, whose speech counts as missed{hint}")
    if extra:
        say(f"warning: {source} lacks {some(extra)}, which is not scored")
    if unheard := sorted(judged.keys() - reference.keys()):
        say(f"warning: {args.reference} has no turns for {some(unheard)}, which counts as silent")
    return judged
