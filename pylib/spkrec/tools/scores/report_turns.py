"""Write a page with each recording's timeline, and its errors against a reference.

Example:
  spkrec report-turns --reference=reference.rttm turns.rttm exp

Writes results.tsv, results.txt and a self-contained report.html. See also evaluate-turns.
"""

import os

from spkrec.diarization.turns import Turn
from spkrec.evaluation.diarization_report import Judged, error_table, speaker_table, total_rates
from spkrec.evaluation.exports import Exports
from spkrec.evaluation.page import Section, render_sections
from spkrec.evaluation.plots import Plot, rendered
from spkrec.evaluation.tables import as_tsv, result_rows
from spkrec.evaluation.timeline import timeline, timeline_rows
from spkrec.io.rttm import as_field, read_rttm
from spkrec.io.text import aligned, read_keys, write_lines
from spkrec.log import progress
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.turn_tools import add_judging, judge_turns


def configure(parser: Parser) -> None:
    parser.operand("rttm", "turns that were found")
    parser.operand("output", "a folder")
    parser.option("reference", "", "true turns, as RTTM", metavar="FILE")
    add_judging(parser)
    parser.option(
        "recordings", "", "wav.scp, so that recordings without speech are shown too", metavar="FILE"
    )
    parser.option("title", "Who spoke when", "the page's heading")
    parser.repeatable("note", "a remark to stand above the results", "TEXT")


def _picture(recording: str, turns: list[Turn], judged: Judged | None) -> Plot:
    reference, mapping = (judged.reference, judged.mapping) if judged else ([], {})
    title = f"{recording}: DER {judged.errors.rates()['der']:.1f}%" if judged else recording
    duration = max((turn.end for turn in (*turns, *reference)), default=0)
    figure = timeline({title: (timeline_rows(turns, reference, mapping), duration)})
    return rendered(figure.axes[0])


def run(args: Args) -> None:
    turns = read_rttm(args.rttm)
    judged = judge_turns(args, turns) if args.reference else {}
    listed = map(as_field, read_keys([args.recordings] if args.recordings else []))
    turns = {recording: turns.get(recording, []) for recording in sorted({*turns, *judged, *listed})}
    table = error_table(judged) if judged else speaker_table(turns)
    explanation = (
        "Errors are per cent of the reference's speech, and DER is the sum of the next three. "
        f"Overlapped speech counts. DER forgives {args.collar:g} s on each side of a reference's boundary, "
        "and JER nothing."
    )
    pictures = {
        f"Timeline of {recording}": _picture(recording, own, judged.get(recording))
        for recording, own in progress(turns.items(), len(turns), "timelines")
    }
    sections = [
        Section("Errors", [explanation], [table]) if judged else Section("Speakers", tables=[table]),
        Section("Timelines", ["Talking times stand at the right."], plots=pictures),
    ]
    page = render_sections(args.title, sections, args.note, Exports(args.output), has_intervals=False)
    rates = total_rates(judged) if judged else {}
    # There are no intervals, and those columns repeat the value.
    results = [
        ["diarization", "-", "turns", metric, *[f"{value:.4f}"] * 3] for metric, value in rates.items()
    ]
    write_lines(os.path.join(args.output, "results.tsv"), as_tsv(result_rows([]) + results))
    write_lines(os.path.join(args.output, "results.txt"), aligned(table))
    write_lines(os.path.join(args.output, "report.html"), [page])
