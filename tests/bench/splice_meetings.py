"""Splice read speech into meetings whose turns are known, to choose diarisation's settings on.

Usage: python tests/bench/splice_meetings.py LIBRISPEECH/train-clean-100 DEST [--count 60] [--seconds 30]

Turns are short and unequal, listeners interject, and voices vary from turn to turn. Each speaker has a
microphone and a level, and each meeting a room and a noise. DEST gets NAME.wav and reference.rttm.
"""

import argparse
from pathlib import Path

import numpy as np
import soundfile
import soxr

from spkrec.features.augment import Augmentation

RATE, HOP = 16000, 160
SPEAKER_COUNTS = (2, 3, 4, 1, 3, 4, 2, 5)
# Annotators do not end a turn at a pause shorter than this many hops.
SHORTEST_PAUSE = 35


def read_phrases(reader):
    phrases = []
    for path in sorted(sorted(reader.iterdir())[0].glob("*.flac"))[:12]:
        samples = soundfile.read(path, dtype="float32")[0]
        hops = np.diff(samples, prepend=0)[: len(samples) // HOP * HOP].reshape(-1, HOP)
        decibels = 20 * np.log10(hops.std(axis=1) + 1e-6)
        floor, peak = np.percentile(decibels, [5, 95])
        loud = np.flatnonzero(decibels > max(peak - 27, floor + 8))
        for run in np.split(loud, np.flatnonzero(np.diff(loud) > SHORTEST_PAUSE) + 1):
            if len(run) > 25:
                phrases.append(samples[run[0] * HOP : run[-1] * HOP] / samples.std())
    return phrases


class Voice:
    def __init__(self, reader, unrest, random):
        self.name, self.unrest, self.random = reader.name, unrest, random
        self.phrases = read_phrases(reader)
        self.gain = 10 ** (random.normal(0, 3) / 20)
        self.microphone = Augmentation(augment="eq", eq_decibels=2, seed=int(random.integers(1 << 30)))

    def say(self, seconds):
        """The start of the next phrase, in another mood: faster or slower, brighter or duller."""
        phrase = self.phrases.pop(0)
        phrase, rest = np.split(phrase, [int(seconds * RATE)])
        if len(rest) > RATE:
            self.phrases.append(rest)
        phrase = soxr.resample(phrase, RATE * self.random.normal(1, 0.02 * self.unrest), RATE)
        mood = Augmentation(augment="eq", eq_decibels=2 * self.unrest)
        phrase = mood.apply(str(self.random.random()), phrase, RATE)
        gain = self.gain * 10 ** (self.random.normal(0, 2) / 20)
        return gain * self.microphone.apply(self.name, phrase, RATE)


def converse(voices, seconds, unrest, random):
    """(name, start, samples) for each phrase."""
    shares = dict(zip(voices, random.dirichlet(np.ones(len(voices))) + 0.05, strict=True))
    liveliness, pause = unrest * random.uniform(0.1, 0.7), random.choice([0.4, 0.4, 1, 3])
    said, now, last = [], random.uniform(0, 2), None
    busy_until = dict.fromkeys(voices, 0.0)

    def add(voice, start, longest):
        start = max(start, busy_until[voice])
        said.append((voice.name, start, voice.say(longest)))
        busy_until[voice] = start + len(said[-1][2]) / RATE
        return start, busy_until[voice]

    while now < seconds and (ready := [voice for voice in voices if voice.phrases]):
        odds = np.array([shares[voice] * (0.5 if voice is last else 1) for voice in ready])
        last = ready[random.choice(len(ready), p=odds / odds.sum())]
        start, end = add(last, now, random.lognormal(1.1, 0.8) + 0.3)
        for listener in ready:
            if listener is not last and random.random() < liveliness * min(1, (end - start) / 6):
                add(listener, random.uniform(start, end), unrest * random.lognormal(-0.3, 0.7) + 0.2)
        interrupts = random.random() < min(liveliness, 0.6)
        now = (
            max(start, end - random.uniform(0, 1.2 * unrest))
            if interrupts
            else end + random.exponential(pause)
        )
    return said


def record(name, said, unrest, random):
    mix = np.zeros(max(int(start * RATE) + len(samples) for _, start, samples in said) + RATE, np.float32)
    for _, start, samples in said:
        mix[int(start * RATE) :][: len(samples)] += samples
    effects = "reverb,eq,noise,telephone" if random.random() < 0.2 else "reverb,eq,noise"
    mix = Augmentation(augment=effects, min_snr=12 / unrest, max_snr=35 / unrest).apply(name, mix, RATE)
    return mix / abs(mix).max() * 10 ** (-random.uniform(1, 20) / 20)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("readers", type=Path)
    parser.add_argument("dest", type=Path)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--unrest", type=float, default=1, help="2 doubles overlap, moods and noise")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    random = np.random.default_rng(args.seed)
    # A reader needs enough to say: a file is about 12 s.
    readers = [path for path in sorted(args.readers.iterdir()) if len(list(path.glob("*/*.flac"))) >= 6]
    args.dest.mkdir(parents=True)
    with open(args.dest / "reference.rttm", "w") as rttm:
        for index in range(args.count):
            name = f"meeting{args.seed}-{index:02d}"
            chosen = random.choice(readers, SPEAKER_COUNTS[index % len(SPEAKER_COUNTS)], replace=False)
            voices = [Voice(reader, args.unrest, random) for reader in chosen]
            said = converse(voices, args.seconds, args.unrest, random)
            soundfile.write(
                args.dest / f"{name}.wav", record(name, said, args.unrest, random), RATE, "PCM_16"
            )
            for speaker, start, samples in said:
                times = f"{start:.3f} {len(samples) / RATE:.3f}"
                print(f"SPEAKER {name} 1 {times} <NA> <NA> {speaker} <NA> <NA>", file=rttm)


if __name__ == "__main__":
    main()
