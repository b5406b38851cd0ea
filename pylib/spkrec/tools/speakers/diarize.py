"""Say who spoke when in a call or a meeting.

Examples:
  spkrec diarize meeting.mp4
  spkrec diarize --num-speakers=2 call.wav >call.rttm
  spkrec diarize --system=my_system --timeline=meeting.png meeting.wav
  spkrec diarize --system=my_system --enroll="speaker2=Ann Lee" meeting.wav

A terminal gets a table of turns and talking time, and a pipe gets RTTM, whose file id is the file's stem.
Speakers are speaker1, speaker2 and so on, unless they are enrolled in the system. See also cluster, identify
and evaluate-turns.
"""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict

from spkrec.diarization.settings import DiarizationSettings
from spkrec.diarization.turns import clock
from spkrec.errors import SpkrecError, legible, require
from spkrec.io.files import replacing
from spkrec.io.rttm import recording_ids
from spkrec.log import progress, say
from spkrec.system.api import Diarization, System
from spkrec.tools.common.options import Args, Parser, from_args
from spkrec.tools.common.system_tools import (
    Failures,
    add_channel,
    add_enrollment,
    add_threshold,
    audio_paths,
    print_rows,
    warn,
)

_PICTURES = ("png", "svg", "pdf")
_MOST_PANELS = 50


def configure(parser: Parser) -> None:
    parser.operand("audio", "recordings, folders of them, or - for standard input", "+")
    parser.option("system", None, "name the speakers who are enrolled in this system", str, metavar="DIR")
    parser.settings(DiarizationSettings)
    add_channel(parser)
    add_threshold(parser, "gets a name")
    parser.repeatable("enroll", "enrol a speaker of this recording in the system", "SPEAKER=NAME")
    add_enrollment(parser)
    parser.option("json", False, "print a JSON array, with an object for each recording")
    parser.option(
        "timeline", "", f"draw the turns: a file that ends in {', '.join(_PICTURES)}", metavar="FILE"
    )


def _names_to_enroll(args: Args, recordings: int) -> dict[str, str]:
    names: dict[str, str] = {}
    for word in args.enroll:
        speaker, _, name = word.partition("=")
        require(speaker and name, f'--enroll={word}: write it as --enroll="speaker2=Ann Lee"')
        require(names.setdefault(speaker.strip(), name) == name, f"--enroll gives {speaker} two names")
    require(not names or recordings == 1, "--enroll takes one recording, as each numbers its own speakers")
    return names


def _picture_kind(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def _print_tables(path: str, found: Diarization) -> None:
    if not found.turns:
        return
    plural = "s" * (len(found.speakers) > 1)
    print(f"{legible(path)}: {len(found.speakers)} speaker{plural} in {clock(found.duration)}\n")
    print_rows(
        ["start", "end", "speaker"], ([clock(start), clock(end), who] for start, end, who in found.turns)
    )
    print()
    total = sum(talker.seconds for talker in found.speakers)
    rows = (
        [speaker, clock(seconds), f"{seconds / total:.0%}", "" if llr is None else f"{llr:.1f}"]
        for speaker, seconds, _, llr in found.speakers
    )
    has_llrs = any(talker.llr is not None for talker in found.speakers)
    print_rows(["speaker", "talking time", "share", "llr" * has_llrs], rows)
    print()


def _as_object(path: str, found: Diarization) -> dict[str, object]:
    return {
        "path": path,
        "duration": found.duration,
        "speakers": [talker._asdict() for talker in found.speakers],
        "turns": [turn._asdict() for turn in found.turns],
    }


def _draw(results: dict[str, Diarization], path: str) -> None:
    from spkrec.evaluation.plots import saved
    from spkrec.evaluation.timeline import timeline, timeline_rows

    panels = {title: (timeline_rows(found.turns), found.duration) for title, found in results.items()}
    with replacing(path) as stream:
        stream.write(saved(timeline(panels), _picture_kind(path)))


def _diarize_each(args: Args, paths: list[str]) -> Iterator[Diarization | SpkrecError]:
    settings, enroll = from_args(DiarizationSettings, args), _names_to_enroll(args, len(paths))
    asks_for_names = enroll or args.threshold is not None
    require(args.system or not asks_for_names, "names need --system; see spkrec create --help")
    system = System(args.system)
    options = {"channel": args.channel, "threshold": args.threshold, "enroll": enroll, "force": args.force}
    for path in paths:
        try:
            found = system.diarize(path, progress=progress, **options, **asdict(settings))
        except SpkrecError as error:
            yield error
            continue
        if not found.turns:
            say(f"{legible(path)}: no speech")
        elif len(found.speakers) < settings.least:
            warn(f"{legible(path)}: there is too little speech for {settings.least} speakers")
        for talker in found.speakers:
            if talker.enrolled and talker.llr is None:
                say(f"enrolled {legible(talker.speaker)}")
        yield found


def run(args: Args) -> None:
    paths = list(dict.fromkeys(audio_paths(args.audio)))
    if args.timeline:
        endings = ", ".join(f".{kind}" for kind in _PICTURES)
        require(_picture_kind(args.timeline) in _PICTURES, f"--timeline={args.timeline}: end it in {endings}")
        require(len(paths) <= _MOST_PANELS, f"--timeline draws {_MOST_PANELS} recordings at most")
    rttm_ids = {} if args.json or sys.stdout.isatty() else recording_ids(paths)
    results, failures = {}, Failures(len(paths))
    for path, found in failures.without(paths, _diarize_each(args, paths)):
        results[path] = found
        if rttm_ids:
            print(found.rttm(rttm_ids[path]), end="", flush=True)
        elif not args.json:
            _print_tables(path, found)
    if args.json:
        print(json.dumps([_as_object(*result) for result in results.items()], indent=2))
    if args.timeline and results:
        _draw(results, args.timeline)
    failures.require_none()
