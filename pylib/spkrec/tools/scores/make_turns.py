"""Find each recording's speakers and turns from its windows' embeddings, as RTTM.

Examples:
  spkrec make-turns windows scp:embeddings.scp turns.rttm
  spkrec make-turns --reco2num-spk=reco2num_spk windows scp:embeddings.scp turns.rttm

The defaults suit the windows of make-windows and the embeddings of `extract-embeddings --vad=false campplus`.
Together the three do what diarize does. See also evaluate-turns.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from spkrec.diarization.resegmentation import find_turns
from spkrec.diarization.settings import DiarizationSettings
from spkrec.errors import error_context, require, some
from spkrec.io.lookalikes import require_known
from spkrec.io.rttm import rttm_lines
from spkrec.io.segments import Segment
from spkrec.io.tables import Table
from spkrec.io.text import read_map, write_lines
from spkrec.io.vectors import stack_vectors
from spkrec.log import progress, say
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("windows", "a `segments` file")
    parser.operand("rspecifier", "their embeddings: scp:FILE, or ark:FILE, which is read into memory")
    parser.operand("rttm", "gets the turns")
    parser.settings(DiarizationSettings)
    parser.option(
        "reco2num_spk", "", "lines of `recording count`, for those where it is known", metavar="FILE"
    )
    parser.shard()


def _read_windows(path: str) -> dict[str, dict[str, tuple[float, float]]]:
    """Each recording's windows, by key."""
    windows: dict[str, dict[str, tuple[float, float]]] = {}
    for key, value in read_map(path, 3).items():
        with error_context(f"{path}: key {key}"):
            recording, start, end = Segment.parse(value)
            require(end - start >= 0.01, "a window needs an end of its own, 0.01 s or more after its start")
        windows.setdefault(recording, {})[key] = start, end
    return windows


def _read_counts(path: str) -> dict[str, int]:
    counts = read_map(path, 1) if path else {}
    for key, count in counts.items():
        require(count.isdecimal() and int(count), f"{path}: key {key}: '{count}' is not a number of speakers")
    return {key: int(count) for key, count in counts.items()}


def run(args: Args) -> None:
    settings, table = from_args(DiarizationSettings, args), Table(args.rspecifier)
    windows, counts = _read_windows(args.windows), _read_counts(args.reco2num_spk)
    if strays := sorted(counts.keys() - windows.keys()):
        say(f"warning: {args.reco2num_spk}: there are no windows for {some(strays)}")
    held = None if table.locations is not None else dict(table)
    every = {key for own in windows.values() for key in own}
    require_known(every, held or table.locations or (), f"{table.name} has no entry for")
    recordings = args.shard.take(sorted(windows))

    def lines() -> Iterator[str]:
        for recording in progress(recordings, len(recordings), "recordings"):
            own = windows[recording]
            keys = sorted(own, key=own.__getitem__)
            entries = ((key, held[key]) for key in keys) if held else table.fetch(keys)
            keys, embeddings = stack_vectors(entries, table.name)
            chosen = settings
            if recording in counts:
                chosen = replace(
                    settings, num_speakers=counts[recording], min_speakers=None, max_speakers=None
                )
            yield from rttm_lines(
                recording, find_turns(np.array([own[key] for key in keys]), embeddings, chosen)
            )

    write_lines(args.rttm, lines())
