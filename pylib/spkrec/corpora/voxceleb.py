"""VoxCeleb1: `{dev,test}/wav/SPEAKER/VIDEO/*.wav`, or one merged `wav/`. A key is a path in there."""

import os

from spkrec.corpora.custom import write_task
from spkrec.corpora.folders import find_child, read_speaker_folders
from spkrec.errors import SpkrecError, require
from spkrec.io.datadir import DataDir, combine
from spkrec.io.lookalikes import require_known
from spkrec.io.text import read_pairs
from spkrec.io.trials import read_trials

LISTS = {"verification": ("veri_test2.txt", "veri_test.txt"), "identification": ("iden_split.txt",)}


def _read_audio(corpus: str) -> DataDir:
    parents = [folder for name in ("dev", "test") if (folder := find_child(corpus, name))]
    folders = [wav for parent in parents if (wav := find_child(parent, "wav"))]
    merged = find_child(corpus, "wav")
    require(folders or merged, f"{corpus}: it has neither wav/ nor dev/wav/ and test/wav/")
    return combine(map(read_speaker_folders, folders or [str(merged)]))


def _subset(data: DataDir, keys: list[str], listing: str) -> DataDir:
    require_known(keys, data.speaker_of, f"{listing}: the corpus has no audio for")
    return data.subset(keys)


def _verification(data: DataDir, listing: str) -> dict[str, DataDir]:
    """Each model is one utterance. Training takes every speaker who is in no trial."""
    trials = read_trials(listing)
    models, test = _subset(data, trials.models, listing), _subset(data, trials.tests, listing)
    tested = {*models.speaker_of.values(), *test.speaker_of.values()}
    unseen = [key for key, speaker in data.speaker_of.items() if speaker not in tested]
    require(unseen, f"{listing}: its trials use every speaker, which leaves none to train on")
    enroll = DataDir({"wav.scp": models.files["wav.scp"], "utt2spk": {key: key for key in models.speaker_of}})
    return {"train": data.subset(unseen), "enroll": enroll, "test": test}


def _identification(data: DataDir, listing: str) -> dict[str, DataDir]:
    """Part 1 trains and enrols, and part 3 tests. Part 2, for validation, is not used."""
    parts: dict[str, list[str]] = {"1": [], "2": [], "3": []}
    for number, part, key in read_pairs(listing, 1):
        require(part in parts, f"{listing}:{number}: the part is 1, 2 or 3, not '{part}'")
        parts[part].append(key)
    require(parts["1"] and parts["3"], f"{listing}: it needs utterances in parts 1 and 3")
    train = _subset(data, parts["1"], listing)
    return {"train": train, "enroll": train, "test": _subset(data, parts["3"], listing)}


def prepare_voxceleb(corpus: str, task: str, listing: str | None, output: str) -> None:
    listing = listing or next(filter(None, (find_child(corpus, name) for name in LISTS[task])), None)
    if not listing:
        raise SpkrecError(
            f"{os.path.join(corpus, LISTS[task][0])} is missing; put it there, or name it with --list"
        )
    data = _read_audio(corpus)
    if task == "verification":
        write_task(_verification(data, listing), listing, output)
    else:
        write_task(_identification(data, listing), None, output)
