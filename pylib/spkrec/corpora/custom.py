"""A user's own corpus: train, enroll, test and perhaps trials."""

import os
import re
import shlex
from collections.abc import Callable

from spkrec.corpora.folders import find_child, read_speaker_folders, with_durations, write_set
from spkrec.corpora.splitting import split_for_testing
from spkrec.errors import error_context, require, some
from spkrec.io.datadir import EMBEDDINGS, DataDir, read_data, validate
from spkrec.io.files import exists, is_input_pipe
from spkrec.io.lookalikes import require_known, require_one_spelling
from spkrec.io.text import read_map, write_lines
from spkrec.io.trials import read_trials, write_trials
from spkrec.io.vectors import check_accounted_for
from spkrec.log import say
from spkrec.scoring.trials import Trials

SETS = ("train", "enroll", "test")
# Features are computed afresh, so tables that point at old ones are left behind.
_OLD_FEATURES = ("feats.scp", "vad.scp", "utt2num_frames", EMBEDDINGS)


def _bases(base: str, folder: str) -> list[str]:
    return [os.path.abspath(path) for path in (base, folder, os.path.dirname(folder))]


def _anchored(source: str, bases: list[str]) -> str:
    """A script's value that means the same from any folder. As in Kaldi, the caller's comes first."""
    if is_input_pipe(source):
        return f"cd {shlex.quote(bases[0])} && {source}"
    if os.path.isabs(source):
        return source
    paths = [os.path.join(base, source) for base in bases]
    found = (path for path in paths if os.path.exists(path) or os.path.exists(re.sub(r":\d+$", "", path)))
    return next(found, paths[0])


def read_set(folder: str, base: str) -> DataDir:
    if not any(os.path.exists(os.path.join(folder, name)) for name in ("wav.scp", "utt2spk")):
        return read_speaker_folders(folder)
    has_audio = os.path.exists(os.path.join(folder, "wav.scp"))
    require(
        has_audio, f"{folder}: it lacks wav.scp; for ready-made vectors, name their script with --embeddings"
    )
    files = {name: values for name, values in read_data(folder).files.items() if name not in _OLD_FEATURES}
    bases = _bases(base, folder)
    return DataDir(
        files | {"wav.scp": {key: _anchored(source, bases) for key, source in files["wav.scp"].items()}}
    )


def read_embedded_set(folder: str, base: str, table: str) -> DataDir:
    """A set whose utterances are ready-made vectors. `table` is the name of their script in the folder."""
    script, bases = os.path.join(folder, table), _bases(base, folder)
    files = {"utt2spk": read_map(os.path.join(folder, "utt2spk"), 1)}
    if exists(sessions := os.path.join(folder, "utt2session")):
        files["utt2session"] = read_map(sessions, 1)
    require(table.lower().endswith(".scp"), f"{script}: name a script, which ends in .scp")
    places = read_map(script)
    check_accounted_for(files["utt2spk"], places, set(), script)
    files[EMBEDDINGS] = {key: _anchored(places[key], bases) for key in files["utt2spk"]}
    validate(data := DataDir(files), folder)
    return data


def _checked_trials(path: str, enroll: DataDir, test: DataDir) -> Trials:
    trials = read_trials(path)
    enrolled = [*enroll.speaker_of, *enroll.speaker_of.values()]
    require_known(trials.models, enrolled, f"{path}: enroll has no speaker or utterance")
    complaint = f"{path}: test, whose keys are like {min(test.speaker_of)}, has no utterance"
    require_known(trials.tests, test.speaker_of, complaint)
    require(trials.target.any() and not trials.target.all(), f"{path}: it needs both targets and non-targets")
    return trials


def _clips(data: DataDir) -> set[str]:
    times = {key: value.partition(" ")[2] for key, value in data.files.get("segments", {}).items()}
    sources = data.files.get("wav.scp") or data.files[EMBEDDINGS]
    return {f"{sources[data.recording_of(key)]} {times.get(key, '')}".strip() for key in data.speaker_of}


def write_task(sets: dict[str, DataDir], trials_path: str | None, output: str) -> None:
    """Write the three sets, with the given trials or else every pair of enrolled speaker and test."""
    enroll, test = sets["enroll"], sets["test"]
    require_one_spelling([*enroll.speaker_of.values(), *test.speaker_of.values()], "enroll and test")
    if trials_path:
        trials = _checked_trials(trials_path, enroll, test)
    else:
        speakers = sorted(set(enroll.speaker_of.values()))
        trials = Trials.all_pairs(speakers, dict(sorted(test.speaker_of.items())))
        require(trials.target.any(), f"no speaker of test is in enroll, which has {some(speakers)}")
        require(
            not trials.target.all(), "enroll and test have only one speaker, so there is no one to tell apart"
        )
    if not trials_path and (both := sorted(_clips(enroll) & _clips(test))):
        say(f"warning: {len(both)} tests are also enrolled, so the results are too good: {some(both)}")
    for name, data in sets.items():
        write_set(data, os.path.join(output, name))
    write_trials(os.path.join(output, "trials"), trials)
    say(
        f"trials: {len(trials)}, "
        + ("from the corpus's list" if trials_path else "every speaker against every test")
    )


def prepare_custom(corpus: str, output: str, read: Callable[[str], DataDir]) -> None:
    """`read` makes a set from its folder. A corpus with none of the three is split, and `notes` says how."""
    folders = {name: path for name in SETS if (path := find_child(corpus, name)) and os.path.isdir(path)}
    trials = find_child(corpus, "trials") or find_child(corpus, "trials.txt")
    notes: list[str] = []
    if folders or trials:
        missing = " and ".join(name for name in SETS if name not in folders)
        complaint = f"{corpus}: it needs the folders train, enroll and test, and lacks {missing}"
        require(
            not missing, f"{complaint}; to have one folder of speakers split, give none of them such a name"
        )
        sets = {name: read(folder) for name, folder in folders.items()}
    else:
        data = with_durations(read(corpus))
        with error_context(corpus):
            train, test, notes = split_for_testing(data)
        sets = {"train": train, "enroll": train, "test": test}
    for note in notes:
        say(note)
    write_task(sets, trials, output)
    write_lines(os.path.join(output, "notes"), notes)
