"""Group recordings by voice.

Examples:
  spkrec cluster voicemails
  spkrec cluster --data-dir=data/found clips && spkrec enroll-speakers my_system data/found

Each recording is of one speaker. When piped, it prints a line per file: its path, a tab, and its group, which
is speaker1, speaker2 and so on, or `-` where there is no speech. See also diarize and cluster-vectors.
"""

import json
import os
import sys
from dataclasses import asdict

from spkrec.corpora.folders import as_key, write_set
from spkrec.diarization.settings import GroupingSettings
from spkrec.errors import NoSpeechError, describe, require
from spkrec.io.datadir import FILES, DataDir
from spkrec.log import progress
from spkrec.system.api import System
from spkrec.system.audio_sources import STANDARD_INPUT
from spkrec.system.names import NO_SPEECH
from spkrec.tools.common.options import Args, Parser, from_args
from spkrec.tools.common.system_tools import (
    Failures,
    add_audio,
    add_optional_system,
    audio_paths,
    print_rows,
    warn,
)


def configure(parser: Parser) -> None:
    add_audio(parser)
    add_optional_system(parser)
    parser.settings(GroupingSettings)
    parser.option(
        "data_dir", "", "write utt2spk and wav.scp in this new folder, to enrol or train on", metavar="DIR"
    )
    parser.option("json", False, "print a JSON array, with an object for each file")


def _as_data(group_of: dict[str, str]) -> DataDir:
    """Keys open with their speaker, as Kaldi's sorting needs."""
    path_of = {f"{group}-{as_key(path)}": path for path, group in group_of.items()}
    sources = {key: os.path.abspath(path) for key, path in path_of.items()}
    return DataDir({"wav.scp": sources, "utt2spk": {key: group_of[path] for key, path in path_of.items()}})


def _print(group_of: dict[str, str | None], as_json: bool) -> None:
    if as_json:
        print(json.dumps([{"path": path, "group": group} for path, group in group_of.items()], indent=2))
        return
    rows = [[path, group or NO_SPEECH] for path, group in group_of.items()]
    if sys.stdout.isatty():
        rows.sort(key=lambda row: (len(row[1]), row[1]))
    print_rows(["file", "group"], iter(rows))


def run(args: Args) -> None:
    paths, settings = list(dict.fromkeys(audio_paths(args.audio))), from_args(GroupingSettings, args)
    if args.data_dir:
        require(STANDARD_INPUT not in paths, "--data-dir lists files, so it cannot take standard input")
        is_used = any(os.path.exists(os.path.join(args.data_dir, name)) for name in FILES)
        require(not is_used, f"{args.data_dir} is a data directory already; remove it, or name another")
    outcomes = System(args.system).groups(paths, channel=args.channel, progress=progress, **asdict(settings))
    failures, group_of = Failures(len(paths)), dict[str, str | None]()
    for path, outcome in zip(paths, outcomes, strict=True):
        if isinstance(outcome, str):
            group_of[path] = outcome
        elif isinstance(outcome, NoSpeechError):
            warn(describe(outcome))
            group_of[path] = None
        else:
            failures.note(outcome)
    _print(group_of, args.json)
    if args.data_dir:
        grouped = {path: group for path, group in group_of.items() if group}
        require(grouped, f"no file holds speech, so {args.data_dir} is not written")
        write_set(_as_data(grouped), args.data_dir)
    failures.require_none()
