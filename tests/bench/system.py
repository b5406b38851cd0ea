"""Errors, calibration and speed of egs/custom's default preset and of the system that it trains.

Usage: python tests/bench/system.py CORPUS WORK
CORPUS holds the data directories train, enroll, test and strangers. With SPKREC_KALDI set, Kaldi's i-vector
system is timed too. WORK needs 5 GB.
"""

import os
import shutil
import statistics
import sys
from pathlib import Path

import numpy as np
import soundfile
from ivector import cache_audio, run_kaldi
from timing import ROOT, best_of, print_ratio, timed

from spkrec import NoSpeechError, System
from spkrec.io.text import read_map
from spkrec.system.folder import open_system
from spkrec.system.speakers import Addition, Speaker


def run_recipes(corpus, work):
    shutil.rmtree(work / "run", ignore_errors=True)
    cache_audio(corpus)
    own = timed([ROOT / "egs/custom/run.sh", "--corpus", corpus, "--work", work / "run"])
    print(own.output, f"{own.seconds:.1f} s, and at most {own.peak_mb:.0f} MB in a job", sep="")
    if "SPKREC_KALDI" in os.environ:
        print_ratio("Kaldi's i-vector system", run_kaldi(corpus, work / "kaldi")[0], own.seconds)


def count_answers(system, folder, joined):
    """`joined` neighbouring clips of a speaker make one test."""
    speaker_of, paths, outcomes = read_map(f"{folder}/utt2spk"), read_map(f"{folder}/wav.scp"), []
    for speaker in sorted(set(speaker_of.values())):
        clips = [soundfile.read(paths[key]) for key in sorted(paths) if speaker_of[key] == speaker]
        for start in range(0, len(clips) - joined + 1, joined):
            samples = np.concatenate([clip for clip, _ in clips[start : start + joined]])
            try:
                name = system.identify(samples, rate=clips[0][1]).name
                outcomes.append("unknown" if name is None else "right" if name == speaker else "wrong name")
            except NoSpeechError:
                outcomes.append("no speech")
    shares = (
        f"{kind} {outcomes.count(kind)} ({outcomes.count(kind) / len(outcomes):.1%})"
        for kind in sorted(set(outcomes))
    )
    print(f"{folder.name}, {len(outcomes)} tests of {joined} clips: {', '.join(shares)}")


def time_answers(folder, clips):
    system = System(folder)
    system.identify(clips[0])
    loaded = statistics.median(best_of(1, lambda clip=clip: system.identify(clip)) for clip in clips)
    runs = [timed(["spkrec", "identify", folder, clip]) for clip in clips[:5]]
    print(
        f"{len(system.speakers())} speakers: loaded {1000 * loaded:.0f} ms; "
        f"as a process {statistics.median(run.seconds for run in runs):.2f} s and {runs[0].peak_mb:.0f} MB"
    )
    enrolling = timed(["spkrec", "enroll", "--force", folder, "one more", *clips[:8]])
    print(f"  enroll, as a process: {enrolling.seconds:.2f} s")
    system.remove("one more")


def add_random_speakers(folder, count, clip):
    """Only their number matters to the time."""
    recogniser, store, *_ = open_system(str(folder))
    random, size = (
        np.random.default_rng(0),
        len(recogniser.contribution(recogniser.embed(soundfile.read(clip, dtype="int16")[0]))),
    )
    for start in range(len(store.listed()), count, 500):
        names = range(start, min(count, start + 500))
        additions = [
            Addition(Speaker(f"random {name}", 1, 3.0), random.standard_normal(size, np.float32))
            for name in names
        ]
        store.add(additions, recogniser.model, replace=False)


def main(corpus, work):
    run_recipes(corpus, work)
    folder = work / "run/exp/system"
    print(f"enroll-speakers: {timed(['spkrec', 'enroll-speakers', folder, corpus / 'enroll']).seconds:.1f} s")
    for joined in (1, 8):
        for name in ("test", "strangers"):
            count_answers(System(folder), corpus / name, joined)
    clips = list(read_map(f"{corpus}/test/wav.scp").values())[::20]
    time_answers(folder, clips)
    soundfile.write(
        work / "hour.wav",
        np.resize(np.hstack([soundfile.read(clip)[0] for clip in clips]), 3600 * 16000),
        16000,
    )
    for options in ([], ["--window=5"]):
        run = timed(["spkrec", "identify", *options, folder, work / "hour.wav"])
        print(f"an hour {' '.join(options)}: {run.seconds:.1f} s and {run.peak_mb:.0f} MB")
    add_random_speakers(folder, 10_000, clips[0])
    time_answers(folder, clips)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    main(*(Path(name).resolve() for name in sys.argv[1:]))
