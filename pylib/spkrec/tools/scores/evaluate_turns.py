"""Print the diarisation error rate of an RTTM file against a reference.

Examples:
  spkrec evaluate-turns reference.rttm turns.rttm
  spkrec evaluate-turns --collar=0 --uem=test.uem --per-recording reference.rttm turns.rttm

Prints lines of `metric value`, per cent: der, and its parts missed, false_alarm and confusion; jer, the
Jaccard error rate, which has no collar; and count_error, the recordings with a wrong number of speakers.
Overlapped speech counts. See also diarize and report-turns.
"""

from spkrec.evaluation.diarization_report import error_table, total_rates
from spkrec.io.rttm import read_rttm
from spkrec.io.text import aligned
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.turn_tools import add_judging, judge_turns


def configure(parser: Parser) -> None:
    parser.operand("reference", "true turns, as RTTM")
    parser.operand("rttm", "turns to be measured")
    add_judging(parser)
    parser.option("per_recording", False, "print a table, with a row for each recording")


def run(args: Args) -> None:
    judged = judge_turns(args, read_rttm(args.rttm))
    if args.per_recording:
        print(*aligned(error_table(judged)), sep="\n")
        return
    for metric, value in total_rates(judged).items():
        print(metric, f"{value:.4f}")
