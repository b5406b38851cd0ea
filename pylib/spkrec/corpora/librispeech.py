"""LibriSpeech: `SUBSET/READER/CHAPTER/*.flac`. A chapter is one recording."""

import os
from collections.abc import Iterable

from spkrec.corpora.custom import write_task
from spkrec.corpora.folders import find_child, read_speaker_folders
from spkrec.errors import SpkrecError, require, some
from spkrec.io.datadir import DataDir, combine, group_by_value
from spkrec.io.files import exists
from spkrec.io.text import read_lines
from spkrec.log import say

URL = "https://www.openslr.org/resources/12"
# OpenSLR publishes these in md5sum.txt, beside the archives.
CHECKSUMS = {
    "dev-clean": "42e2234ba48799c1f50f24a7926300a1",
    "dev-other": "c8d0bcc9cca99d4f8b62fcc847357931",
    "test-clean": "32fa31d27d2e1cad72775fee3f4849a9",
    "test-other": "fb5a50374b501bb3bac4815ee91d3135",
    "train-clean-100": "2a93770f6d5c6c964bc36631d331a522",
    "train-clean-360": "c0e676e450a7ff2f54aeade5171606fa",
    "train-other-500": "d1a0fd59409feb2c614ce4d30c387708",
}


def find_subset(roots: Iterable[str], subset: str) -> str | None:
    """In a root, or in a folder LibriSpeech inside it."""
    for root in filter(exists, roots):
        if found := find_child(find_child(root, "LibriSpeech") or root, subset):
            return found
    return None


def _read_subset(roots: list[str], subset: str) -> DataDir:
    folder = find_subset(roots, subset)
    if not folder:
        raise SpkrecError(f"there is no subset {subset} in {' or '.join(roots)}; --download true fetches it")
    data = read_speaker_folders(folder, lambda path: os.path.splitext(os.path.basename(path))[0])
    listing = find_child(os.path.dirname(folder), "SPEAKERS.TXT")
    rows = (line.lower().split("|") for _, line in read_lines(listing)) if listing else ()
    genders = {row[0].strip(): row[1].strip() for row in rows if len(row) > 1}
    known = {speaker: genders.get(speaker, "") for speaker in data.speaker_of.values()}
    return DataDir(data.files | {"spk2gender": known}) if set(known.values()) <= {"m", "f"} else data


def _split_by_chapter(data: DataDir, enrolled: int) -> tuple[list[str], list[str]]:
    """Enrol each reader from their first chapter, and test on the others."""
    enroll, test, single = [], [], []
    for speaker, keys in group_by_value(data.speaker_of).items():
        first, *others = group_by_value({key: data.files["utt2session"][key] for key in keys}).values()
        if others:
            enroll += first[:enrolled]
            test += [key for chapter in others for key in chapter]
        else:
            single.append(speaker)
    require(test, "no reader of the test subsets has two chapters")
    if single:
        say(f"left out {len(single)} readers who have only one chapter: {some(single)}")
    return enroll, test


def prepare_librispeech(
    roots: list[str], train: list[str], test: list[str], enrolled: int, output: str
) -> None:
    require(train and test and enrolled > 0, "it needs subsets to train and test on, and utterances to enrol")
    training, tested = (combine(_read_subset(roots, name) for name in names) for names in (train, test))
    seen = sorted(set(training.speaker_of.values()) & set(tested.speaker_of.values()))
    require(not seen, f"the readers {some(seen)} are in both the training and the test subsets")
    enroll_keys, test_keys = _split_by_chapter(tested, enrolled)
    sets = {"train": training, "enroll": tested.subset(enroll_keys), "test": tested.subset(test_keys)}
    write_task(sets, None, output)
