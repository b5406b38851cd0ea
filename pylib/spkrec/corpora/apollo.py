"""The speaker task of Fearless Steps. Releases differ in their trees, so audio is found by its stem."""

import os
import re

from spkrec.corpora.folders import as_key, find_audio, write_set
from spkrec.errors import require, some
from spkrec.io.audio import AUDIO_SUFFIXES
from spkrec.io.datadir import DataDir
from spkrec.io.text import read_pairs, write_lines
from spkrec.log import say

_KEY_NAME = "uttid2spkid"
# As in FS01_SID_dev_0001. A release also holds the long recordings of the challenge's other tasks.
_TASK_TAG = "_sid_"
# The speech recognition task has keys of the same form, such as FS02_ASR_track2_uttID2spkID_Dev.
_OF_ASR = re.compile("(?:^|_)asr_", re.IGNORECASE)


def _stem(name: str) -> str:
    name = os.path.basename(name)
    return os.path.splitext(name)[0] if name.lower().endswith(AUDIO_SUFFIXES) else name


def _find_keys(corpus: str) -> list[str]:
    keys = sorted(
        os.path.join(folder, name)
        for folder, _, names in os.walk(corpus, followlinks=True)
        for name in names
        if _KEY_NAME in name.lower() and not name.startswith(".") and not name.endswith("~")
    )
    require(keys, f"{corpus}: it has no key, which is a file with uttID2spkID in its name")
    others = [key for key in keys if _OF_ASR.search(os.path.basename(key))]
    if others:
        say(f"{corpus}: passed over {len(others)} keys of the ASR task: {some(others)}")
    require(others != keys, f"{corpus}: it has no key of the speaker task, with _SID_uttID2spkID in its name")
    return [key for key in keys if key not in others]


def _read_labels(keys: list[str]) -> dict[str, tuple[str, str]]:
    """Each lower-case stem's speaker, and the place that says so."""
    labels: dict[str, tuple[str, str]] = {}
    spellings: dict[str, str] = {}
    for key in keys:
        for number, utterance, speaker in read_pairs(key, 1):
            if _OF_ASR.search(_stem(utterance)):
                continue
            place = f"{key}:{number}"
            spelt = spellings.setdefault(speaker.lower(), speaker)
            require(spelt == speaker, f"{place}: {speaker} is spelt {spelt} elsewhere; choose one")
            first, first_place = labels.setdefault(_stem(utterance).lower(), (speaker, place))
            require(first == speaker, f"{place}: {utterance} is {speaker} here, but {first} at {first_place}")
    require(labels, f"{some(keys)}: the key is empty, or labels only the ASR task")
    return labels


def _index_audio(corpus: str) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for relative in find_audio(corpus):
        paths.setdefault(_stem(relative).lower(), []).append(os.path.abspath(os.path.join(corpus, relative)))
    return paths


def _data(copies: list[list[str]], labels: dict[str, tuple[str, str]]) -> DataDir:
    """An unlabelled utterance is its own speaker, as in Kaldi."""
    sources, speakers = {}, {}
    for path, *others in copies:
        require(not others, f"{path} has the same name as {some(others)}; keep one")
        key, label = as_key(_stem(path)), labels.get(_stem(path).lower())
        sources[key], speakers[key] = path, label[0] if label else key
    return DataDir({"wav.scp": sources, "utt2spk": speakers})


def prepare_apollo(corpus: str, output: str) -> None:
    """Write `labelled`, `unlabelled`, which may be empty, and `incomplete`."""
    audio = _index_audio(corpus)  # first, because it refuses a loop of links
    labels = _read_labels(_find_keys(corpus))
    labelled = [stem for stem in audio if stem in labels]
    require(labelled, f"{corpus}: it has no audio for any utterance of the key, such as {min(labels)}")
    faults = [
        f"{place}: there is no audio for {stem}" for stem, (_, place) in labels.items() if stem not in audio
    ]
    write_lines(listing := os.path.join(output, "incomplete"), faults)
    if faults:
        say(f"warning: {faults[0]}; all {len(faults)} such lines are named in {os.path.abspath(listing)}")
    is_tagged = all(_TASK_TAG in stem for stem in labelled)
    others = {stem for stem in audio if _OF_ASR.search(stem) or (is_tagged and _TASK_TAG not in stem)}
    if others:
        say(f"{corpus}: passed over {len(others)} recordings of other tasks: {some(sorted(others))}")
    unlabelled = [stem for stem in audio if stem not in labels and stem not in others]
    for name, stems in (("labelled", labelled), ("unlabelled", unlabelled)):
        write_set(_data([audio[stem] for stem in stems], labels), os.path.join(output, name))
