"""A user's own corpus: train, enroll, test and perhaps trials."""

import os
import re
import shlex
from collections.abc import Callable
from dataclasses import replace

from spkrec.corpora.folders import find_child, read_speaker_folders, with_durations, write_set
from spkrec.corpora.overlap import check_overlap
from spkrec.corpora.splitting import split_for_testing
from spkrec.errors import error_context, require, some
from spkrec.io.datadir import EMBEDDINGS, LOST_EMBEDDINGS, DataDir, read_data
from spkrec.io.files import is_input_pipe
from spkrec.io.lookalikes import require_known, require_one_spelling
from spkrec.io.text import write_lines
from spkrec.io.trials import read_distinct_trials, write_trials
from spkrec.log import say
from spkrec.numerics.arrays import positions
from spkrec.scoring.trials import Trials

SETS = ("train", "enroll", "test")
# Features are computed afresh, so tables that point at old ones are left behind.
_OLD_FEATURES = ("feats.scp", "vad.scp", "utt2num_frames", EMBEDDINGS, LOST_EMBEDDINGS)


def _bases(base: str, folder: str) -> list[str]:
    return [os.path.abspath(path) for path in (base, folder, os.path.dirname(folder))]


def anchored_command(command: str, base: str) -> str:
    return f"cd {shlex.quote(os.path.abspath(base))} && {command}"


def _anchored(source: str, bases: list[str]) -> str:
    """A script's value that means the same from any folder. As in Kaldi, the caller's comes first."""
    if is_input_pipe(source):
        return anchored_command(source, bases[0])
    if os.path.isabs(source):
        return source
    paths = [os.path.join(base, source) for base in bases]
    found = (path for path in paths if os.path.exists(path) or os.path.exists(re.sub(r":\d+$", "", path)))
    return next(found, paths[0])


def anchored_audio(sources: dict[str, str], base: str, folder: str) -> dict[str, str]:
    """The wav.scp of a folder, with paths and commands that work from anywhere."""
    bases = _bases(base, folder)
    return {key: _anchored(source, bases) for key, source in sources.items()}


def read_set(folder: str, base: str) -> DataDir:
    if not any(os.path.exists(os.path.join(folder, name)) for name in ("wav.scp", "utt2spk")):
        return read_speaker_folders(folder)
    has_audio = os.path.exists(os.path.join(folder, "wav.scp"))
    require(
        has_audio, f"{folder}: it lacks wav.scp; for ready-made vectors, name their script with --embeddings"
    )
    files = {name: values for name, values in read_data(folder).files.items() if name not in _OLD_FEATURES}
    return DataDir(files | {"wav.scp": anchored_audio(files["wav.scp"], base, folder)})


def _labelled(trials: Trials, enroll: DataDir, test: DataDir) -> Trials:
    """A list without labels gets them from utt2spk."""
    speakers = sorted(set(enroll.speaker_of.values()))
    owner = enroll.speaker_of | {name: name for name in speakers}
    of_model = positions([owner[name] for name in trials.models], speakers)
    of_test = positions([test.speaker_of[key] for key in trials.tests], speakers)
    return replace(trials, target=of_model[trials.model] == of_test[trials.test], labelled=True)


def _listed_trials(path: str, enroll: DataDir, test: DataDir) -> Trials:
    trials = read_distinct_trials(path)
    enrolled = [*enroll.speaker_of, *enroll.speaker_of.values()]
    require_known(trials.models, enrolled, f"{path}: enroll has no speaker or utterance")
    complaint = f"{path}: test, whose keys are like {min(test.speaker_of)}, has no utterance"
    require_known(trials.tests, test.speaker_of, complaint)
    if not trials.labelled:
        say(f"{path} has no labels, so they are taken from the speakers of enroll and test")
        trials = _labelled(trials, enroll, test)
    require(trials.target.any() and not trials.target.all(), f"{path}: it needs both targets and non-targets")
    return trials


def _trials(enroll: DataDir, test: DataDir, path: str | None) -> Trials:
    require_one_spelling([*enroll.speaker_of.values(), *test.speaker_of.values()], "enroll and test")
    if path:
        return _listed_trials(path, enroll, test)
    speakers = sorted(set(enroll.speaker_of.values()))
    trials = Trials.all_pairs(speakers, dict(sorted(test.speaker_of.items())))
    require(trials.target.any(), f"no speaker of test is in enroll, which has {some(speakers)}")
    require(
        not trials.target.all(), "enroll and test have only one speaker, so there is no one to tell apart"
    )
    return trials


def _write(sets: dict[str, DataDir], trials: Trials, is_listed: bool, output: str) -> None:
    for name, data in sets.items():
        write_set(data, os.path.join(output, name))
    write_trials(os.path.join(output, "trials"), trials)
    source = "from the corpus's list" if is_listed else "every speaker against every test"
    say(f"trials: {len(trials)}, {source}")


def write_task(sets: dict[str, DataDir], trials_path: str | None, output: str) -> None:
    """Write the three sets, with the given trials or else every pair of enrolled speaker and test."""
    _write(sets, _trials(sets["enroll"], sets["test"], trials_path), bool(trials_path), output)


def _measured(data: DataDir, durations: dict[str, str]) -> DataDir:
    """With utt2dur. Whole files' durations also go into `durations`, unless the user gave them."""
    measured = with_durations(data)
    if measured is not data and "segments" not in data.files:
        durations.update((data.audio[key], seconds) for key, seconds in measured.files["utt2dur"].items())
    return measured


def prepare_custom(corpus: str, output: str, read: Callable[[str], DataDir]) -> None:
    """`read` makes a set from its folder. A corpus with none of the three is split, and `notes` says how."""
    folders = {name: path for name in SETS if (path := find_child(corpus, name)) and os.path.isdir(path)}
    paths = (find_child(corpus, f"trials{suffix}") for suffix in ("", ".txt", ".csv", ".tsv"))
    listing = next(filter(None, paths), None)
    notes: list[str] = []
    durations: dict[str, str] = {}
    if folders or listing:
        missing = " and ".join(name for name in SETS if name not in folders)
        complaint = f"{corpus}: it needs the folders train, enroll and test, and lacks {missing}"
        require(
            not missing, f"{complaint}; to have one folder of speakers split, give none of them such a name"
        )
        sets = {name: _measured(read(folder), durations) for name, folder in folders.items()}
    else:
        data = _measured(read(corpus), durations)
        with error_context(corpus):
            train, test, notes = split_for_testing(data)
        sets = {"train": train, "enroll": train, "test": test}
    trials = _trials(sets["enroll"], sets["test"], listing)
    with error_context(corpus):
        is_pool = check_overlap(sets, trials if listing else None, durations)
    if is_pool:
        notes.append("Enrolment and tests are one pool of utterances, so only the trials are measured.")
    for note in notes:
        say(note)
    _write(sets, trials, bool(listing), output)
    write_lines(os.path.join(output, "notes"), notes)
    write_lines(os.path.join(output, "protocols"), ["trials" if is_pool else "all trials"])
