"""VoxCeleb1: `{dev,test}/wav/SPEAKER/VIDEO/*.wav`, or one merged `wav/`. A key is a path in there.

VoxCeleb2, which only trains, has `dev/aac/SPEAKER/VIDEO/*.m4a`.
"""

import os

from spkrec.corpora.custom import write_task
from spkrec.corpora.folders import find_child, read_speaker_folders
from spkrec.errors import SpkrecError, require
from spkrec.io.datadir import DataDir, combine
from spkrec.io.lookalikes import require_known
from spkrec.io.text import read_pairs
from spkrec.io.trials import read_trials
from spkrec.log import say

TASKS = ("verification", "identification")
# VoxCeleb1-O, -E and -H. The cleaned version of each list comes first.
TRIAL_LISTS = {
    "original": ("veri_test2.txt", "veri_test.txt"),
    "extended": ("list_test_all2.txt", "list_test_all.txt"),
    "hard": ("list_test_hard2.txt", "list_test_hard.txt"),
}
_SPLIT = "iden_split.txt"
_ADVICE = "name VoxCeleb2's folder with --train-corpus"


def _read_audio(corpus: str) -> DataDir:
    parents = [folder for name in ("dev", "test") if (folder := find_child(corpus, name))]
    folders = [wav for parent in parents if (wav := find_child(parent, "wav"))]
    merged = find_child(corpus, "wav")
    require(folders or merged, f"{corpus}: it has neither wav/ nor dev/wav/ and test/wav/")
    return combine(map(read_speaker_folders, folders or [str(merged)]))


def _read_training_audio(corpus: str) -> DataDir:
    """Only its development part. Many convert it to WAV, and a converted file stands in for its source."""
    parent = find_child(corpus, "dev") or corpus
    folder = next(filter(None, (find_child(parent, name) for name in ("wav", "aac", "mp4"))), None)
    if not folder:
        raise SpkrecError(f"{corpus}: it has none of dev/aac/, dev/wav/ and dev/mp4/, with or without dev/")
    data = read_speaker_folders(folder)
    chosen: dict[str, str] = {}
    for key in data.speaker_of:
        stem, suffix = os.path.splitext(key)
        if stem not in chosen or suffix.lower() == ".wav":
            chosen[stem] = key
    if twins := len(data.speaker_of) - len(chosen):
        say(f"{folder}: passed over {twins} files that are there in another format too")
    return data.subset(chosen.values())


def _subset(data: DataDir, keys: list[str], listing: str) -> DataDir:
    require_known(keys, data.speaker_of, f"{listing}: the corpus has no audio for")
    return data.subset(keys)


def _verification(data: DataDir, training: DataDir, listing: str) -> dict[str, DataDir]:
    """Each model is one utterance. Training takes every speaker who is in no trial."""
    trials = read_trials(listing)
    models, test = _subset(data, trials.models, listing), _subset(data, trials.tests, listing)
    tested = {*models.speaker_of.values(), *test.speaker_of.values()}
    unseen = [key for key, speaker in training.speaker_of.items() if speaker not in tested]
    require(unseen, f"{listing}: its trials use every speaker, which leaves none to train on; {_ADVICE}")
    enroll = DataDir({"wav.scp": models.files["wav.scp"], "utt2spk": {key: key for key in models.speaker_of}})
    return {"train": training.subset(unseen), "enroll": enroll, "test": test}


def _identification(data: DataDir, listing: str) -> dict[str, DataDir]:
    """Part 1 trains and enrols, and part 3 tests. Part 2, for validation, is not used."""
    parts: dict[str, list[str]] = {"1": [], "2": [], "3": []}
    for number, part, key in read_pairs(listing, 1):
        require(part in parts, f"{listing}:{number}: the part is 1, 2 or 3, not '{part}'")
        parts[part].append(key)
    require(parts["1"] and parts["3"], f"{listing}: it needs utterances in parts 1 and 3")
    train = _subset(data, parts["1"], listing)
    return {"train": train, "enroll": train, "test": _subset(data, parts["3"], listing)}


def _find_list(corpus: str, names: tuple[str, ...]) -> str:
    for name in names:
        if listing := find_child(corpus, name):
            return listing
    raise SpkrecError(f"{os.path.join(corpus, names[0])} is missing; put it there, or name it with --list")


def prepare_verification(corpus: str, train_corpus: str, trials: str, listing: str, output: str) -> None:
    """`trials` names the official list to find, unless `listing` is its path."""
    require(
        train_corpus or trials == "original",
        f"the {trials} trials use nearly every speaker of VoxCeleb1; to train on others, {_ADVICE}",
    )
    listing = listing or _find_list(corpus, TRIAL_LISTS[trials])
    data = _read_audio(corpus)
    training = _read_training_audio(train_corpus) if train_corpus else data
    write_task(_verification(data, training, listing), listing, output)


def prepare_identification(corpus: str, listing: str, output: str) -> None:
    listing = listing or _find_list(corpus, (_SPLIT,))
    write_task(_identification(_read_audio(corpus), listing), None, output)
