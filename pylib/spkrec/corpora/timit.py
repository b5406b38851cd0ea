"""TIMIT and NTIMIT, which share a tree: {TRAIN,TEST}/DR1..8/SPEAKER/SENTENCE, in either letter case."""

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from spkrec.corpora.folders import find_audio, write_set
from spkrec.errors import SpkrecError, describe, require, some
from spkrec.io.audio import read_duration
from spkrec.io.datadir import DataDir, group_by_value
from spkrec.io.text import write_lines, write_map
from spkrec.log import say

SENTENCES_PER_SPEAKER = 10
_PATH = re.compile(r"(?:^|/)dr([1-8])/([fm][a-z0-9]+)/(s[aix][0-9]+)(?:\.[a-z0-9]+)+$", re.IGNORECASE)
# TIMIT has 49 speakers in region 1, and region 4 completes the 120. The rest serve smaller corpora.
_REGION_ORDER = "14235678"
_NAMED_HERE = 5


class Protocol(NamedTuple):
    tested: str  # a pattern for the sentences to test on; the others train and enrol
    speakers: int | None = None


PROTOCOLS = {
    "timit630": Protocol("sa2"),
    "timit120": Protocol("sa2|si.*", 120),
    "sa": Protocol("sa.*"),
}


@dataclass
class Speaker:
    region: str
    folder: str
    copies: dict[str, list[str]] = field(default_factory=dict)  # each sentence's file, and any twin of it


def _find_speakers(corpus: str) -> dict[str, Speaker]:
    speakers: dict[str, Speaker] = {}
    others = []
    for relative in find_audio(corpus):
        path = os.path.abspath(os.path.join(corpus, relative))
        if not (match := _PATH.search(path)):
            others.append(relative)
            continue
        region, name, sentence = (part.lower() for part in match.groups())
        folder = os.path.dirname(path)
        speaker = speakers.setdefault(name, Speaker(region, folder))
        require(
            speaker.folder == folder,
            f"speaker {name} is in both {speaker.folder} and {folder}; name the folder of one copy",
        )
        speaker.copies.setdefault(sentence, []).append(path)
    require(speakers, f"{corpus}: it has no audio laid out like TRAIN/DR1/FCJF0/SA1.WAV")
    if others:
        say(f"{corpus}: passed over {len(others)} audio files that are not sentences: {some(others)}")
    return speakers


def _first_whole(paths: list[str]) -> tuple[str, float]:
    """The first copy whose header is sound, with its length."""
    faults = []
    for path in paths:
        try:
            return path, read_duration(path)
        except (SpkrecError, OSError) as error:
            faults.append(describe(error))
    raise SpkrecError(faults[0])


def _read_sentences(speakers: dict[str, Speaker], faults: list[str]) -> DataDir:
    sources, speaker_of, seconds = {}, {}, {}
    for name, speaker in speakers.items():
        if len(speaker.copies) < SENTENCES_PER_SPEAKER:
            faults.append(f"{name} has only {len(speaker.copies)} of {SENTENCES_PER_SPEAKER} sentences")
        for sentence, paths in speaker.copies.items():
            key = f"{name}_{sentence}"
            try:
                sources[key], length = _first_whole(paths)
            except SpkrecError as error:
                faults.append(f"{key} is left out: {error}")
            else:
                speaker_of[key], seconds[key] = name, f"{length:.3f}"
    genders = {name: name[0] for name in speakers}
    return DataDir({"wav.scp": sources, "utt2spk": speaker_of, "utt2dur": seconds, "spk2gender": genders})


def _chosen(speakers: dict[str, Speaker], count: int | None) -> dict[str, Speaker]:
    if count and len(speakers) < count:
        say(f"the protocol asks for {count} speakers, and the corpus has {len(speakers)}")
    names = sorted(speakers, key=lambda name: (_REGION_ORDER.index(speakers[name].region), name))
    return {name: speakers[name] for name in names[:count]}


def _tests_of_folds(data: DataDir, folds: int) -> list[set[str]]:
    """Each speaker's sentences are dealt out in sorted order, so ten folds test on one each."""
    sentences = group_by_value(data.speaker_of).values()
    return [{key for own in sentences for key in own[fold::folds]} for fold in range(folds)]


def _cut_to_middle(data: DataDir, seconds: float) -> DataDir:
    """The middle, because a sentence starts and ends in silence. A shorter one stays whole."""
    segments, lengths = {}, {}
    for key, text in data.files["utt2dur"].items():
        start = (float(text) - seconds) / 2
        segments[key] = f"{key} {start:.3f} {start + seconds:.3f}" if start > 0 else f"{key} 0 -1"
        lengths[key] = f"{seconds:.3f}" if start > 0 else text
    return DataDir(data.files | {"segments": segments, "utt2dur": lengths})


def _with_training_sentences(data: DataDir, tests: list[set[str]], faults: list[str]) -> DataDir:
    """Only the speakers whom every split enrols, so that the splits' scores can be pooled."""
    kept = []
    for name, keys in group_by_value(data.speaker_of).items():
        if any(tested.issuperset(keys) for tested in tests):
            faults.append(f"{name} is left out: it has no sentence to train on")
        else:
            kept += keys
    return data.subset(kept)


def prepare_timit(
    corpus: str, output: str, protocol: Protocol, folds: int = 0, test_seconds: float = 0
) -> None:
    """Write `train`, which also enrols, `test`, `spk2region`, and `incomplete`, which names what is lacking.

    With folds, `fold1` and so on each hold a split. `train` and `test` then hold every sentence, so that
    the folds can share features.
    """
    require(folds != 1, "one fold would leave nothing to train on; ask for 2 to 10, or 0 for none")
    faults: list[str] = []
    speakers = _chosen(_find_speakers(corpus), protocol.speakers)
    data = _read_sentences(speakers, faults)
    tested = {key for key in data.speaker_of if re.fullmatch(protocol.tested, key.partition("_")[2])}
    tests = _tests_of_folds(data, folds) or [tested]
    data = _with_training_sentences(data, tests, faults)
    keys, enrolled = set(data.speaker_of), set(data.speaker_of.values())
    for fault in faults[:_NAMED_HERE]:
        say(f"warning: {fault}")
    require(len(enrolled) > 1, f"{corpus}: it needs two speakers to tell apart, and has {len(enrolled)}")
    lack = (
        f"too few sentences for {folds} folds"
        if folds
        else f"none of the sentences to test on ({protocol.tested})"
    )
    require(all(keys & tested for tested in tests), f"{corpus}: it has {lack}")
    write_lines(listing := os.path.join(output, "incomplete"), faults)
    if faults:
        say(f"{len(faults)} incomplete files or speakers are named in {os.path.abspath(listing)}")
    write_map(os.path.join(output, "spk2region"), {name: speakers[name].region for name in enrolled})

    splits = {f"fold{number}": (keys - tested, keys & tested) for number, tested in enumerate(tests, 1)}
    splits = {"": (keys, keys)} | splits if folds else {"": splits["fold1"]}
    cut = _cut_to_middle(data, test_seconds) if test_seconds else data
    for folder, (train, test) in splits.items():
        write_set(data.subset(train), os.path.join(output, folder, "train"))
        write_set(cut.subset(test), os.path.join(output, folder, "test"))
