"""A user's own corpus: train, enroll, test and perhaps trials."""

import os
import shlex

from spkrec.corpora.folders import find_child, read_speaker_folders, write_set
from spkrec.errors import require, some
from spkrec.io.datadir import DataDir, read_data
from spkrec.io.files import is_input_pipe
from spkrec.io.trials import read_trials, write_trials
from spkrec.log import say
from spkrec.scoring.trials import Trials

SETS = ("train", "enroll", "test")
# Features are computed afresh, so tables that point at old ones are left behind.
_OLD_FEATURES = ("feats.scp", "vad.scp", "utt2num_frames")


def _anchored(source: str, bases: list[str]) -> str:
    """A wav.scp value that means the same from any folder. Like Kaldi, it tries the caller's folder first."""
    if is_input_pipe(source):
        return f"cd {shlex.quote(bases[0])} && {source}"
    if os.path.isabs(source):
        return source
    paths = [os.path.join(base, source) for base in bases]
    return next((path for path in paths if os.path.exists(path)), paths[0])


def read_set(folder: str, base: str) -> DataDir:
    if not any(os.path.exists(os.path.join(folder, name)) for name in ("wav.scp", "utt2spk")):
        return read_speaker_folders(folder)
    files = {name: values for name, values in read_data(folder).files.items() if name not in _OLD_FEATURES}
    bases = [os.path.abspath(path) for path in (base, folder, os.path.dirname(folder))]
    return DataDir(
        files | {"wav.scp": {key: _anchored(source, bases) for key, source in files["wav.scp"].items()}}
    )


def _checked_trials(path: str, enroll: DataDir, test: DataDir) -> Trials:
    trials = read_trials(path)
    unknown = sorted(set(trials.models).difference(enroll.speaker_of, enroll.speaker_of.values()))
    require(not unknown, f"{path}: enroll has no speaker or utterance {some(unknown)}")
    unknown = sorted(set(trials.tests).difference(test.speaker_of))
    require(
        not unknown,
        f"{path}: test has no utterance {some(unknown)}; its keys are like {min(test.speaker_of)}",
    )
    require(trials.target.any() and not trials.target.all(), f"{path}: it needs both targets and non-targets")
    return trials


def _clips(data: DataDir) -> set[str]:
    times = {key: value.partition(" ")[2] for key, value in data.files.get("segments", {}).items()}
    return {
        f"{data.files['wav.scp'][data.recording_of(key)]} {times.get(key, '')}".strip()
        for key in data.speaker_of
    }


def write_task(sets: dict[str, DataDir], trials_path: str | None, output: str) -> None:
    """Write the three sets, with the given trials or else every pair of enrolled speaker and test."""
    enroll, test = sets["enroll"], sets["test"]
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


def prepare_custom(corpus: str, output: str, base: str) -> None:
    sets = {}
    for name in SETS:
        folder = find_child(corpus, name)
        require(
            folder and os.path.isdir(folder),
            f"{corpus}: it needs the folders train, enroll and test, and lacks {name}",
        )
        sets[name] = read_set(str(folder), base)
    write_task(sets, find_child(corpus, "trials") or find_child(corpus, "trials.txt"), output)
