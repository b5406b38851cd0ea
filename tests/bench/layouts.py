"""A corpus's clips as other kinds of audio and in other corpora's trees. Each function writes `name`."""

import sys
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import soundfile
import soxr
from timing import ROOT

sys.path.insert(0, str(ROOT / "tests"))

import apollo_standin
from spkrec.io.datadir import group_by_value, read_data
from spkrec.io.text import read_map, write_lines, write_map

RATE = 16000
SENTENCES = ["sa1", "sa2", "si1", "si2", "si3", "sx1", "sx2", "sx3", "sx4", "sx5"]


def _speech(seconds):
    """The clips end to end, repeated if they are too few."""
    clips, missing = [], round(seconds * RATE)
    paths = cycle(read_map("clips/wav.scp").values())
    while missing:
        clips.append(soundfile.read(next(paths), dtype="int16")[0][:missing])
        missing -= len(clips[-1])
    return np.concatenate(clips)


def _write_audio(name, clips, rate=RATE, suffix="wav"):
    Path(name).mkdir()
    paths = {}
    for number, samples in enumerate(clips):
        paths[f"u{number:06}"] = Path(name, f"{number}.{suffix}").resolve()
        soundfile.write(paths[f"u{number:06}"], samples, rate)
    write_map(f"{name}/wav.scp", paths)


def long(name, size):
    """Three recordings, with segments of 3 s."""
    _write_audio(name, [_speech(size.seconds)] * 3)
    starts = [(f"u{number:06}", start) for number in range(3) for start in range(0, size.seconds - 2, 3)]
    write_lines(f"{name}/segments", (f"{key}-{start:05} {key} {start} {start + 3}" for key, start in starts))


def stereo(name, size):
    samples = soxr.resample(_speech(size.seconds / 6), RATE, 44100)
    _write_audio(name, [np.column_stack([samples, samples // 2])] * 6, 44100)


def short(name, size):
    """Clips of half a second. One in a hundred is silent."""
    clips = _speech(size.clips * 5 / 2).reshape(-1, RATE // 2)
    clips[50::100] = 0
    _write_audio(name, clips)


def flac(name, size):
    _write_audio(name, _speech(size.seconds).reshape(-1, 3 * RATE), suffix="flac")


def pipes(name, size):
    paths = islice(read_map("clips/wav.scp").items(), size.seconds // 3)
    write_map(f"{name}/wav.scp", {key: f"cat '{path}' |" for key, path in paths})


def _speakers(least):
    """The files of each training speaker who has that many."""
    data = read_data("corpus/train")
    groups = group_by_value(data.speaker_of).values()
    return [[data.files["wav.scp"][key] for key in keys] for keys in groups if len(keys) >= least]


def _link(path, target):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).symlink_to(target)


def timit(name, size):
    for number, paths in enumerate(_speakers(8)[: size.voices]):
        for sentence, path in zip(SENTENCES, cycle(paths)):
            _link(f"{name}/train/dr1/m{number:04}/{sentence}.wav", path)


def apollo(name, size):
    recordings = dict(enumerate(_speakers(8)[: size.voices]))
    apollo_standin.lay_out(recordings, name, min(183, len(recordings)), most=max(40, size.voices))


def _two_sessions(size):
    """Whether each clip is a test speaker's, its speaker, its session, its number and its file."""
    for speaker, paths in enumerate(_speakers(8)[: size.voices]):
        for number, path in enumerate(paths):
            yield speaker % 4 == 0, speaker, number % 2, number, path


def librispeech(name, size):
    for is_test, reader, chapter, number, path in _two_sessions(size):
        subset = ("dev-clean", "dev-other")[reader % 8 > 0] if is_test else "train-clean-100"
        _link(f"{name}/{subset}/{reader}/{chapter}/{reader}-{chapter}-{number}.wav", path)


def voxceleb(name, size):
    tests = []
    for is_test, speaker, video, number, path in _two_sessions(size):
        key = f"id1{speaker:04}/video{video}/{number:05}.wav"
        _link(f"{name}/wav/{key}", path)
        tests += [key] * is_test
    pairs = ((one, other) for index, one in enumerate(tests) for other in tests[index + 1 : index + 26])
    write_lines(
        f"{name}/veri_test2.txt", (f"{int(one[:7] == other[:7])} {one} {other}" for one, other in pairs)
    )
