"""Finding audio in folder trees."""

import os
import re
from collections.abc import Callable, Iterator
from hashlib import blake2b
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
# macOS leaves one of these beside each file that it copies to another file system, or packs.
_APPLE_DOUBLES = ("._", "__MACOSX")
# A line's end, or a byte that is not UTF-8.
_UNLISTABLE = re.compile("[\n\r\udc80-\udcff]")


def as_key(name: str) -> str:
    """Kaldi's keys are single words, so white space, the per cent sign and stray bytes are encoded."""
    return re.sub(
        r"[\s%\x00-\x1f\udc80-\udcff]", lambda match: quote(match[0], errors="surrogateescape"), name
    )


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
        counted = sum(not name.startswith(_APPLE_DOUBLES) for name in (*folders, *files))
        passed += counted - len(shown) - len(audio)
        folders[:] = shown
        inside = os.path.relpath(folder, root)
        yield from audio if inside == "." else (os.path.join(inside, name) for name in audio)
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
    require(sources, f"{root}: it has no wav.scp, and no audio or video files in speakers' folders")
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


def _with_links(data: DataDir, folder: str) -> DataDir:
    """A file whose path wav.scp cannot hold is listed by way of a link in `folder`."""
    for stale in os.scandir(folder) if os.path.isdir(folder) else ():
        if stale.is_symlink() and _UNLISTABLE.search(os.readlink(stale)):
            os.remove(stale)
    links = {}
    for key, source in data.files.get("wav.scp", {}).items():
        if _UNLISTABLE.search(source) and is_plain_file(source):
            links[key] = os.path.join(folder, blake2b(key.encode(), digest_size=8).hexdigest())
            os.makedirs(folder, exist_ok=True)
            os.symlink(os.path.abspath(source), links[key])
    return DataDir(data.files | {"wav.scp": data.files["wav.scp"] | links}) if links else data


def write_set(data: DataDir, folder: str) -> None:
    data = _with_links(with_durations(data), os.path.abspath(os.path.join(folder, "links")))
    data.write(folder)
    seconds = sum(map(float, data.files.get("utt2dur", {}).values()))
    length = f"{seconds / 3600:.1f} hours" if seconds >= 3600 else f"{seconds / 60:.1f} minutes"
    say(f"{os.path.basename(folder)}: {data.summary()}" + (f", {length}" if seconds else ""))
