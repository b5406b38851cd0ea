"""Kaldi data directories: read in any order, written in Kaldi's."""

import os
from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass

from spkrec.errors import SpkrecError, error_context, require, some
from spkrec.io.files import exists
from spkrec.io.lookalikes import lookalike_hint, require_one_spelling
from spkrec.io.segments import Segment
from spkrec.io.text import read_map, read_pairs, write_map

EMBEDDINGS = "embeddings.scp"
LOST_EMBEDDINGS = f"{EMBEDDINGS}.lost"
# What other toolkits' extractors call their scripts. They count only where there is no other source.
EXTRACTORS_SCRIPTS = ("xvector.scp", "ivector.scp")
# Each file's kind of key, and how many words its value has (None for the rest of the line).
FILES: dict[str, tuple[str, int | None]] = {
    "wav.scp": ("recording", None),
    "utt2spk": ("utterance", 1),
    "segments": ("utterance", 3),
    "spk2utt": ("speaker", None),
    "spk2gender": ("speaker", 1),
    "feats.scp": ("utterance", None),
    "vad.scp": ("utterance", None),
    **dict.fromkeys((EMBEDDINGS, LOST_EMBEDDINGS, *EXTRACTORS_SCRIPTS), ("utterance", None)),
    "utt2dur": ("utterance", 1),
    "utt2num_frames": ("utterance", 1),
    "utt2session": ("utterance", 1),
}


def group_by_value(values: dict[str, str]) -> dict[str, list[str]]:
    """Invert a map such as utt2spk, with everything sorted."""
    groups: dict[str, list[str]] = {value: [] for value in sorted(set(values.values()))}
    for key in sorted(values):
        groups[values[key]].append(key)
    return groups


@dataclass(frozen=True)
class DataDir:
    """The files of a data directory, by name. spk2utt is derived from utt2spk when writing."""

    files: dict[str, dict[str, str]]

    @property
    def speaker_of(self) -> dict[str, str]:
        return self.files["utt2spk"]

    @property
    def audio(self) -> dict[str, str]:
        require("wav.scp" in self.files, "this needs audio, but the data directory has no wav.scp")
        return self.files["wav.scp"]

    def recording_of(self, utterance: str) -> str:
        return self.files["segments"][utterance].split()[0] if "segments" in self.files else utterance

    def summary(self) -> str:
        return f"{len(self.speaker_of)} utterances of {len(set(self.speaker_of.values()))} speakers"

    def subset(self, utterances: Collection[str]) -> "DataDir":
        wanted = {
            "utterance": set(utterances),
            "speaker": {self.speaker_of[key] for key in utterances},
            "recording": {self.recording_of(key) for key in utterances},
        }
        return DataDir(
            {
                name: {key: value for key, value in values.items() if key in wanted[FILES[name][0]]}
                for name, values in self.files.items()
                if name != "spk2utt"
            }
        )

    def keys_by_file(self) -> dict[str, Set[str]]:
        """What each file accounts for: a script of vectors does so for its lost ones too."""
        keys: dict[str, Set[str]] = {name: values.keys() for name, values in self.files.items()}
        lost = keys.pop(LOST_EMBEDDINGS, None)
        if lost and EMBEDDINGS in keys:
            keys[EMBEDDINGS] = keys[EMBEDDINGS] | lost
        return keys

    def complete_utterances(self) -> list[str]:
        """The utterances that every file knows."""
        tables = [keys for name, keys in self.keys_by_file().items() if FILES[name][0] == "utterance"]
        recordings = self.files.get("wav.scp")
        genders = self.files.get("spk2gender")
        return [
            key
            for key, speaker in self.speaker_of.items()
            if all(key in table for table in tables)
            and (recordings is None or self.recording_of(key) in recordings)
            and (genders is None or speaker in genders)
        ]

    def write(self, folder: str) -> None:
        spk2utt = {speaker: " ".join(keys) for speaker, keys in group_by_value(self.speaker_of).items()}
        files = self.files | {"spk2utt": spk2utt}
        for name in FILES:
            path = os.path.join(folder, name)
            if name in files:
                write_map(path, files[name])
            elif name not in EXTRACTORS_SCRIPTS and os.path.exists(path):
                os.remove(path)


def _read_without_repeats(path: str, fields: int | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for number, key, value in read_pairs(path, fields):
        require(values.setdefault(key, value) == value, f"{path}:{number}: {key} has two different values")
    return values


def read_unchecked(folder: str, *, allow_repeats: bool = False) -> DataDir:
    require(os.path.isdir(folder), f"{folder}: no such folder")
    read = _read_without_repeats if allow_repeats else read_map
    paths = {name: path for name in FILES if exists(path := os.path.join(folder, name))}
    if "wav.scp" in paths or EMBEDDINGS in paths:
        paths = {name: path for name, path in paths.items() if name not in EXTRACTORS_SCRIPTS}
    has_source = not paths.keys().isdisjoint(("wav.scp", "feats.scp", EMBEDDINGS, *EXTRACTORS_SCRIPTS))
    require(has_source, f"{folder}: a data directory needs the file wav.scp")
    require("utt2spk" in paths, f"{folder}: a data directory needs the file utt2spk")
    if allow_repeats:
        paths.pop("spk2utt", None)
    return DataDir({name: read(path, FILES[name][1]) for name, path in paths.items()})


def _check_value(name: str, value: str) -> None:
    if name == "segments":
        Segment.parse(value)
    elif name == "spk2gender":
        require(value.lower() in ("m", "f"), f"'{value}' is neither m nor f")
    else:
        try:
            require(0 <= float(value) < float("inf"), f"{value} is not a length")
        except ValueError:
            raise SpkrecError(f"'{value}' is not a number such as 1.25") from None


def _check_keys(data: DataDir, folder: str) -> None:
    segments = data.files.get("segments")
    wanted = {
        "utterance": ("utt2spk", set(data.speaker_of)),
        "speaker": ("utt2spk", set(data.speaker_of.values())),
        "recording": ("utt2spk", set(data.speaker_of))
        if segments is None
        else ("segments", {value.split()[0] for value in segments.values()}),
    }
    repair = "`spkrec fix-data` keeps what all the files agree on"
    for name, found in data.keys_by_file().items():
        source, keys = wanted[FILES[name][0]]
        path = os.path.join(folder, name)
        if missing := sorted(keys.difference(found)):
            advice = lookalike_hint(missing, found - keys) or f"; {repair}"
            raise SpkrecError(f"{path} lacks {some(missing)}, which {source} has{advice}")
        unused_is_fine = name == "spk2gender" or source == "segments"
        if not unused_is_fine and (extra := sorted(found - keys)):
            raise SpkrecError(f"{path} has {some(extra)}, which {source} lacks; {repair}")
    if "spk2utt" in data.files:
        for speaker, keys_of_speaker in group_by_value(data.speaker_of).items():
            agrees = sorted(data.files["spk2utt"][speaker].split()) == keys_of_speaker
            require(agrees, f"{folder}: spk2utt and utt2spk disagree on {speaker}; {repair}")


def validate(data: DataDir, folder: str) -> None:
    require(data.speaker_of, f"{folder}: there are no utterances")
    for name in ("segments", "spk2gender", "utt2dur", "utt2num_frames"):
        for key, value in data.files.get(name, {}).items():
            try:
                _check_value(name, value)
            except SpkrecError:
                with error_context(f"{os.path.join(folder, name)}: key {key}"):
                    raise
    require_one_spelling(data.speaker_of.values(), os.path.join(folder, "utt2spk"))
    _check_keys(data, folder)


def read_data(folder: str) -> DataDir:
    data = read_unchecked(folder)
    validate(data, folder)
    return data


def combine(parts: Iterable[DataDir]) -> DataDir:
    """Keeps the optional files that all parts have. A key may repeat only with the same value."""
    sets = [part.files for part in parts]
    if any("segments" in files for files in sets):
        sets = [{"segments": {key: f"{key} 0 -1" for key in files["utt2spk"]}} | files for files in sets]
    if any(LOST_EMBEDDINGS in files for files in sets):
        sets = [{LOST_EMBEDDINGS: {}} | files for files in sets]
    combined: dict[str, dict[str, str]] = {}
    for name in FILES:
        if name != "spk2utt" and all(name in files for files in sets):
            merged = combined[name] = {}
            for files in sets:
                for key, value in files[name].items():
                    require(merged.setdefault(key, value) == value, f"{name}: {key} has two different values")
    return DataDir(combined)
