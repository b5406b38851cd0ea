"""Measure diarize and cluster: their errors, their speed beside a peer's, and their growth with length.

Usage: python tests/bench/diarization.py names TALKS
       python tests/bench/diarization.py speed TALKS [--peer COMMAND] [--files N]
       python tests/bench/diarization.py length TALKS [--hours H]... [--whole-hours H]...
       python tests/bench/diarization.py cluster SET...
TALKS holds WAV files at 16 kHz and reference.rttm, as splice_meetings.py writes them; `names` also needs
enroll/SPEAKER/. The peer takes WAV files and prints RTTM. A SET is a data directory, or speakers' folders.
"""

import argparse
import shlex
import tempfile
import time
import tracemalloc
from collections import Counter
from pathlib import Path

import numpy as np
import soundfile
from scipy.stats.contingency import crosstab
from timing import print_ratio, timed

from spkrec import System
from spkrec.corpora.custom import read_set
from spkrec.diarization.embedding import detect_speech, embed_windows
from spkrec.diarization.resegmentation import find_turns
from spkrec.diarization.settings import DiarizationSettings
from spkrec.diarization.windows import sliding_windows
from spkrec.evaluation.diarization_report import judge, total_rates
from spkrec.io.rttm import read_rttm
from spkrec.system.networks import load_network

RATE = 16000


def named_time(args, scratch):
    """Of the enrolled speakers' time, the share with their name; of the others', the share with any name."""
    system = System.create(scratch / "system")
    for folder in sorted((args.talks / "enroll").iterdir()):
        system.enroll(folder.name, folder)
    enrolled, seconds = {speaker.name for speaker in system.speakers()}, Counter()
    for recording, reference in read_rttm(str(args.talks / "reference.rttm")).items():
        turns = system.diarize(args.talks / f"{recording}.wav").turns
        for start, end, speaker in reference:
            kind, counted = ("enrolled", {speaker}) if speaker in enrolled else ("other", enrolled)
            times = np.arange(start, end, 0.01)
            is_named = np.zeros(len(times), bool)
            for turn in (turn for turn in turns if turn.speaker in counted):
                is_named |= (turn.start <= times) & (times < turn.end)
            seconds.update({kind: len(times) / 100, f"{kind} named": is_named.sum() / 100})
    for kind, outcome in (("enrolled", "the right name"), ("other", "a name")):
        share = seconds[f"{kind} named"] / seconds[kind]
        print(f"{kind} speakers: {share:.1%} of {seconds[kind]:.0f} s has {outcome}")


def speed(args, scratch):
    """Whole processes, with their start-up."""
    files = sorted(args.talks.glob("*.wav"))[: args.files]
    reference = read_rttm(str(args.talks / "reference.rttm"))
    print(f"{len(files)} files, {sum(soundfile.info(path).duration for path in files):.0f} s of audio")
    walls = []
    for command in filter(None, (args.peer, "spkrec diarize")):
        run = timed(f"{command} {shlex.join(map(str, files))} >{shlex.quote(str(scratch / 'out.rttm'))}")
        judged = judge(
            read_rttm(str(scratch / "out.rttm")), {f.stem: reference[f.stem] for f in files}, 0.25, None
        )
        cost = f"{run.seconds:.1f} s, {run.cpu_seconds:.1f} s of CPU, {run.peak_mb:.0f} MB"
        print(f"{command}: DER {total_rates(judged)['der']:.2f}%, {cost}")
        if command == args.peer:
            print("  it said:", *run.output.splitlines()[-1:])
        walls.append(run.seconds)
    if args.peer:
        print_ratio("diarize", *walls)


def length(args, scratch):
    """The first talks, over and over: the whole command, and the clustering alone on repeated embeddings."""
    files = sorted(args.talks.glob("*.wav"))[: args.files]
    samples = np.concatenate([soundfile.read(path, dtype="int16")[0] for path in files])
    for hours in args.whole_hours:
        with soundfile.SoundFile(scratch / "long.wav", "w", RATE, 1) as long:
            while (missing := round(3600 * hours * RATE) - long.frames) > 0:
                long.write(samples[:missing])
        run = timed(["spkrec", "diarize", scratch / "long.wav"])
        speakers = {line.split()[7] for line in run.output.splitlines() if line.startswith("SPEAKER")}
        cost = f"{run.seconds:.1f} s, {run.cpu_seconds:.1f} s of CPU, {run.peak_mb:.0f} MB"
        print(f"whole, {hours:g} h: {cost}, {len(speakers)} speakers", flush=True)
    if not args.hours:
        return
    network = load_network()
    windows = sliding_windows(detect_speech(samples, network.front_end.detector))
    embeddings = np.array([*embed_windows(samples, windows, network.front_end, network.embedder)])
    find_turns(windows, embeddings, DiarizationSettings())  # imports SciPy
    for hours in args.hours:
        offsets = np.arange(0, 3600 * hours, len(samples) / RATE)
        repeated = np.concatenate([windows + offset for offset in offsets])
        repeated = repeated[repeated[:, 1] <= 3600 * hours]
        vectors = np.resize(embeddings, (len(repeated), embeddings.shape[1]))
        began = time.process_time()
        turns = find_turns(repeated, vectors, DiarizationSettings())
        seconds = time.process_time() - began
        tracemalloc.start()
        find_turns(repeated, vectors, DiarizationSettings())
        megabytes = (tracemalloc.get_traced_memory()[1] + vectors.nbytes) / 1e6
        tracemalloc.stop()
        speakers = {turn.speaker for turn in turns}
        print(
            f"clustering, {hours:g} h: {seconds:.2f} s of CPU, {megabytes:.0f} MB, {len(speakers)} speakers"
        )


def adjusted_rand_index(truth, groups):
    def pairs(counts):
        return (counts * (counts - 1) / 2).sum()

    table = crosstab(truth, groups).count
    rows, columns = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    chance = rows * columns / pairs(table.sum())
    return (pairs(table) - chance) / ((rows + columns) / 2 - chance)


def cluster(args, _):
    """A clip without speech counts as a group of its own."""
    system = System()
    for folder in args.sets:
        data = read_set(folder, ".")
        truth, paths = [*data.speaker_of.values()], [data.files["wav.scp"][key] for key in data.speaker_of]
        groups = list(map(str, system.groups(paths)))
        counts = f"{len(paths)} clips, {len(set(truth))} speakers, {len(set(groups))} groups"
        print(f"{folder}: {counts}, ARI {adjusted_rand_index(truth, groups):.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    own = {}
    for name, function in (("names", named_time), ("speed", speed), ("length", length), ("cluster", cluster)):
        own[name] = commands.add_parser(name)
        own[name].set_defaults(function=function)
    for name in ("names", "speed", "length"):
        own[name].add_argument("talks", type=Path)
    own["speed"].add_argument("--peer")
    own["speed"].add_argument("--files", type=int)
    own["length"].add_argument("--files", type=int, default=3)
    own["length"].add_argument("--hours", type=float, action="append", default=[])
    own["length"].add_argument("--whole-hours", type=float, action="append", default=[])
    own["cluster"].add_argument("sets", nargs="+")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        args.function(args, Path(scratch))


if __name__ == "__main__":
    main()
