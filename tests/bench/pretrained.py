"""Errors, speed and size of a system from `spkrec create`, beside a peer that runs the same network.

Usage: python tests/bench/pretrained.py CORPUS WORK [PEER...]
CORPUS holds the data directories enroll and test, and trials. PEER is a command that embeds both and prints
`speaker test score` for each trial; with it, only the comparison is run. Without it, single answers are
timed, with up to 100,000 enrolled, and an hour of audio. WORK needs 500 MB.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import soundfile
from timing import print_ratio, timed

from spkrec import System
from spkrec.io.text import read_map
from system import add_random_speakers, time_answers


def print_errors(name, corpus, scores):
    report = timed(["spkrec", "evaluate", corpus / "trials", scores]).output
    figures = dict(line.split(None, 1) for line in report.splitlines())
    print(f"{name}: identification error {float(figures['id_error']):.2f}%, EER {float(figures['eer']):.2f}%")


def compare_with_peer(corpus, folder, peer):
    key_of = {path: key for key, path in read_map(f"{corpus}/test/wav.scp").items()}
    runs = [
        timed(["spkrec", "enroll-speakers", folder, corpus / "enroll"]),
        timed(["spkrec", "identify", folder, *key_of]),
    ]
    theirs = timed(peer)
    print_ratio("enroll-speakers, then identify", theirs.seconds, sum(run.seconds for run in runs))
    print_ratio("the same, in CPU time", theirs.cpu_seconds, sum(run.cpu_seconds for run in runs))
    (folder.parent / "peer_scores").write_text(theirs.output)
    print_errors("peer", corpus, folder.parent / "peer_scores")


def score_own(corpus, folder):
    key_of = {path: key for key, path in read_map(f"{corpus}/test/wav.scp").items()}
    answers = json.loads(timed(["spkrec", "identify", "--json", "--top=1000", folder, *key_of]).output)
    lines = (
        f"{match['name']} {key_of[item['path']]} {match['llr']}\n"
        for item in answers
        for match in item["ranking"]
    )
    (folder.parent / "scores").write_text("".join(lines))
    print_errors("spkrec", corpus, folder.parent / "scores")


def time_scale(corpus, folder):
    timed(["spkrec", "enroll-speakers", folder, corpus / "enroll"])
    score_own(corpus, folder)
    clips, hour = list(read_map(f"{corpus}/test/wav.scp").values())[::20], folder.parent / "hour.wav"
    time_answers(folder, clips)
    print(f"compare, with no system: {timed(['spkrec', 'compare', *clips[:2]]).seconds:.2f} s")
    soundfile.write(hour, np.resize(soundfile.read(clips[0], dtype="int16")[0], 3600 * 16000), 16000)
    run = timed(["spkrec", "identify", folder, hour])
    print(f"an hour: {run.seconds:.1f} s and {run.peak_mb:.0f} MB")
    add_random_speakers(folder, 100_000, clips[0])
    time_answers(folder, clips)
    print(f"a speaker: {(folder / 'speakers.db').stat().st_size / len(System(folder).speakers()):.0f} bytes")


def main(corpus, work, peer):
    folder = work / "system"
    shutil.rmtree(folder, ignore_errors=True)
    print(f"create: {timed(['spkrec', 'create', folder]).seconds:.2f} s")
    for name in ("enroll", "test"):  # so that nobody waits for the disk
        for path in read_map(f"{corpus}/{name}/wav.scp").values():
            Path(path).read_bytes()
    if peer:
        compare_with_peer(corpus, folder, peer)
    else:
        time_scale(corpus, folder)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:])
