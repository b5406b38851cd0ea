"""TIMIT and NTIMIT, which share a tree: {TRAIN,TEST}/DR1..8/SPEAKER/SENTENCE, in either letter case."""

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from spkrec.corpora.folders import find_audio, write_set
from spkrec.errors import SpkrecError, describe, require, some
from spkrec.io.audio import read_duration
from spkrec.io.datadir import DataDir
from spkrec.io.text import write_lines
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


def prepare_timit(corpus: str, output: str, protocol: Protocol) -> None:
    """Write `train`, which also enrols, `test`, and `incomplete`, which names what the corpus lacks."""
    faults: list[str] = []
    data = _read_sentences(_chosen(_find_speakers(corpus), protocol.speakers), faults)
    tested = {key for key in data.speaker_of if re.fullmatch(protocol.tested, key.partition("_")[2])}
    train = data.subset(data.speaker_of.keys() - tested)
    enrolled = set(train.speaker_of.values())
    for name in sorted(set(data.speaker_of.values()) - enrolled):
        faults.append(f"{name} is left out: it has no sentence to train on")
    test = data.subset([key for key in tested if data.speaker_of[key] in enrolled])
    for fault in faults[:_NAMED_HERE]:
        say(f"warning: {fault}")
    require(len(enrolled) > 1, f"{corpus}: it needs two speakers to tell apart, and has {len(enrolled)}")
    require(test.speaker_of, f"{corpus}: it has none of the sentences to test on ({protocol.tested})")
    write_lines(listing := os.path.join(output, "incomplete"), faults)
    if faults:
        say(f"{len(faults)} incomplete files or speakers are named in {os.path.abspath(listing)}")
    write_set(train, os.path.join(output, "train"))
    write_set(test, os.path.join(output, "test"))
