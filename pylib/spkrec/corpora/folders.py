"""Finding audio in folder trees."""

import os
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote

from spkrec.errors import SpkrecError, require, some
from spkrec.io import records
from spkrec.io.audio import AUDIO_SUFFIXES, read_duration
from spkrec.io.datadir import DataDir
from spkrec.io.files import fetching_ahead
from spkrec.io.recordings import is_plain_file
from spkrec.io.segments import Segment
from spkrec.log import say

_HEADER_BYTES = 8192


def as_key(name: str) -> str:
    """Kaldi's keys are single words, so white space is percent-encoded, and so is the per cent sign."""
    return re.sub(r"[\s%\x00-\x1f]", lambda match: quote(match[0]), name)


def find_child(folder: str, name: str) -> str | None:
    """A file or folder of this name, in any letter case."""
    records.note_input(folder)
    children = os.listdir(folder)
    matches = [name] if name in children else [child for child in children if child.lower() == name.lower()]
    require(len(matches) < 2, f"{folder}: it has both {' and '.join(matches)}; keep one")
    return os.path.join(folder, matches[0]) if matches else None


def _is_shown(folder: str) -> bool:
    return not folder.startswith(".") and folder != "__MACOSX"


def find_audio(root: str) -> Iterator[str]:
    """Audio files' paths from `root`, sorted, through links. Says how many other files it passed over."""
    passed, visited = 0, set()

    def fail(error: OSError) -> None:
        raise error

    for folder, folders, files in os.walk(root, onerror=fail, followlinks=True):
        records.note_input(folder)
        require(
            os.path.realpath(folder) not in visited, f"{folder}: a link leads to this folder a second time"
        )
        visited.add(os.path.realpath(folder))
        shown = sorted(name for name in folders if _is_shown(name))
        audio = sorted(name for name in files if name.lower().endswith(AUDIO_SUFFIXES) and name[0] != ".")
        passed += len(folders) + len(files) - len(shown) - len(audio)
        folders[:] = shown
        for name in audio:
            path = os.path.join(folder, name)
            require(
                not re.search("[\n\r\ud800-\udfff]", path),
                f"{path!r}: rename it; wav.scp cannot hold that name",
            )
            yield os.path.relpath(path, root)
    if passed:
        say(f"{root}: passed over {passed} hidden or non-audio files")


def read_speaker_folders(root: str, name: Callable[[str], str] = str) -> DataDir:
    """`SPEAKER/FILE` or `SPEAKER/SESSION/.../FILE`. An utterance's key is the `name` of that path."""
    sources: dict[str, str] = {}
    speakers, sessions = {}, {}
    for path in find_audio(root):
        key = as_key(name(path))
        speaker, *folders, _ = as_key(path).split(os.sep) if os.sep in path else ("", "")
        require(
            key not in sources, f"{os.path.join(root, path)} and {sources.get(key)} are both called {key}"
        )
        require(speaker, f"{os.path.join(root, path)}: audio belongs in a folder named for its speaker")
        sources[key], speakers[key] = os.path.abspath(os.path.join(root, path)), speaker
        sessions[key] = "/".join([speaker, *folders[:1]])
    require(
        sources, f"{root}: it has no wav.scp, and no audio ({' '.join(AUDIO_SUFFIXES)}) in speakers' folders"
    )
    heard = set(speakers.values())
    children = (child for child in os.scandir(root) if child.is_dir() and _is_shown(child.name))
    if empty := sorted(child.name for child in children if as_key(child.name) not in heard):
        say(f"warning: {root}: there is no audio for {some(empty)}")
    return DataDir({"wav.scp": sources, "utt2spk": speakers, "utt2session": sessions})


def with_durations(data: DataDir) -> DataDir:
    """Add the utt2dur that balances jobs, unless that would mean running commands."""
    if "utt2dur" in data.files or "wav.scp" not in data.files:
        return data
    seconds = {}
    for key in fetching_ahead(list(data.speaker_of), data.files["wav.scp"].get, _HEADER_BYTES):
        segment = (
            Segment.parse(data.files["segments"][key]) if "segments" in data.files else Segment(key, 0, -1)
        )
        source = data.files["wav.scp"][segment.recording]
        if segment.end < 0 and not is_plain_file(source):
            return data
        try:
            end = read_duration(source) if segment.end < 0 else segment.end
        except (SpkrecError, OSError):
            end = 0  # computing its features will name the cause
        seconds[key] = f"{max(0, end - segment.start):.3f}"
    return DataDir(data.files | {"utt2dur": seconds})


def write_set(data: DataDir, folder: str) -> None:
    data = with_durations(data)
    data.write(folder)
    seconds = sum(map(float, data.files.get("utt2dur", {}).values()))
    length = f"{seconds / 3600:.1f} hours" if seconds >= 3600 else f"{seconds / 60:.1f} minutes"
    say(f"{os.path.basename(folder)}: {data.summary()}" + (f", {length}" if seconds else ""))
