"""Lay other speech out like the Fearless Steps speaker task: 8 kHz, very unbalanced, with clips from 0.4 s.

Usage: python tests/apollo_standin.py DATA OUT
DATA is a Kaldi data directory of plain audio files. OUT/answers labels the clips that the key does not.
"""

import sys
from pathlib import Path

import numpy as np
import soundfile
import soxr

from spkrec.io.datadir import group_by_value, read_data

RATE = 8000
SHORTEST = 0.4
UNLABELLED_SHARE = 0.2


def _clips(paths, count, random):
    """Up to `count` stretches that do not overlap. One in ten is as short as can be."""
    clips = []
    for path in paths:
        samples, rate = soundfile.read(path)
        samples = soxr.resample(samples, rate, RATE)
        while len(samples) >= SHORTEST * RATE:
            length = round(RATE * max(SHORTEST, (random.random() > 0.1) * random.lognormal(0.6, 0.7)))
            clips.append(samples[:length])
            samples = samples[length:]
            if len(clips) == count:
                return clips
    return clips


def lay_out(recordings, folder, speakers, most):
    """`recordings` lists each speaker's files. Counts fall from `most` to 1, and are about most/rank."""
    random, clips = np.random.default_rng(0), []
    sizes = {name: sum(Path(path).stat().st_size for path in paths) for name, paths in recordings.items()}
    for rank, name in enumerate(sorted(sizes, key=lambda name: (-sizes[name], name))[:speakers], 1):
        count = max(1, round(most / rank**0.8 * min(1, 2 * (1 - rank / speakers))))
        own = _clips(recordings[name], count, random)
        clips += [
            (name, clip, place > 0 and random.random() < UNLABELLED_SHARE) for place, clip in enumerate(own)
        ]
    lines = {"dev": [], "eval": []}
    for index in random.permutation(len(clips)):
        name, clip, is_unlabelled = clips[index]
        part = "eval" if is_unlabelled else "dev"
        stem = f"FS01_SID_{part}_{len(lines[part]) + 1:04}"
        path = Path(folder, "Audio", part.title(), f"{stem}.wav")
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, clip.clip(-1, 1), RATE)
        lines[part].append(f"{stem} SPEAKER{name}\n")
    Path(folder, "FS01_SID_uttID2spkID_Dev.txt").write_text("".join(lines["dev"]))
    Path(folder, "answers").write_text("".join(lines["eval"]))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    data = read_data(sys.argv[1])
    groups = group_by_value(data.speaker_of)
    files = {name: [data.files["wav.scp"][key] for key in keys] for name, keys in groups.items()}
    lay_out(files, sys.argv[2], speakers=183, most=400)
