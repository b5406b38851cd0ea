"""A system's folder.

system.json names its format, system.mdl holds its models, with any networks beside it, and speakers.db holds
its speakers.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from spkrec import __version__
from spkrec.errors import SpkrecError, require
from spkrec.io.files import open_file
from spkrec.io.models import GRAPH_NAME, checksum_of, graph_names, read_model, save_model
from spkrec.io.overwriting import in_place
from spkrec.io.text import write_lines
from spkrec.scoring.open_set import Strangers
from spkrec.system.recogniser import Recogniser
from spkrec.system.speakers import SpeakerStore

FORMAT_VERSION = 1
_MANIFEST, _MODELS, _SPEAKERS = "system.json", "system.mdl", "speakers.db"


class OpenedSystem(NamedTuple):
    recogniser: Recogniser
    store: SpeakerStore
    channel: int
    strangers: Strangers | None  # how the user's own scored, if it has been recalibrated


def _inside(folder: str, name: str) -> str:
    """Absolute, so that no folder's name reads as a command."""
    return os.path.abspath(os.path.join(folder, name))


@contextmanager
def _manifest(folder: str) -> Iterator[dict[str, Any]]:
    path = _inside(folder, _MANIFEST)
    advice = "spkrec create makes a system, and egs/custom writes one as WORK/exp/system"
    require(os.path.isdir(folder), f"{folder}: no such folder; {advice}")
    require(os.path.isfile(path), f"{folder}: not a trained system, or a damaged one: it lacks {_MANIFEST}")
    try:
        with open_file(path) as stream:
            manifest = json.load(stream)
        newer = f"{folder}: its format is {manifest['format']}, newer than this release's; upgrade spkrec"
        require(manifest["format"] <= FORMAT_VERSION, newer)
        yield manifest
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise SpkrecError(f"{path}: damaged: it cannot be read") from None


def open_speakers(folder: str) -> SpeakerStore:
    """For listing and removing, without the models."""
    with _manifest(folder) as manifest:
        return SpeakerStore(_inside(folder, _SPEAKERS), int(manifest["checksum"]))


def open_system(folder: str) -> OpenedSystem:
    path = _inside(folder, _MODELS)
    with _manifest(folder) as manifest:
        entries = [manifest, manifest["next"]] if "next" in manifest else [manifest]
        channels = {int(entry["checksum"]): int(entry.get("channel", -1)) for entry in reversed(entries)}
        found = manifest.get("strangers")
        strangers = Strangers(float(found["mean"]), float(found["deviation"])) if found else None
    require(os.path.isfile(path), f"{folder}: damaged: it lacks {_MODELS}")
    recogniser, header = read_model(path)
    is_own = isinstance(recogniser, Recogniser) and header["checksum"] in channels
    require(is_own, f"{folder}: damaged: {_MODELS} is not the one that {_MANIFEST} describes")
    checksum = header["checksum"]
    store = SpeakerStore(_inside(folder, _SPEAKERS), checksum)
    return OpenedSystem(recogniser, store, channels[checksum], strangers)


def require_unused(folder: str) -> None:
    """For a new system. What an interrupted `write_system` has left does not count."""
    require(folder, "the system's folder has an empty name")
    require(os.path.isdir(folder) or not os.path.lexists(folder), f"{folder} is not a folder")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    require(_MANIFEST not in names, f"{folder} is a system already; enrol in it, or choose another folder")
    others = [name for name in names if name != _MODELS and name[0] != "." and not GRAPH_NAME.fullmatch(name)]
    require(not others, f"{folder} holds other files; a system needs a new or empty folder")


def _write_manifest(folder: str, manifest: dict[str, Any]) -> None:
    write_lines(_inside(folder, _MANIFEST), [json.dumps(manifest, indent=2)])


def write_strangers(folder: str, strangers: Strangers | None) -> None:
    """A recalibration, or none. system.mdl stays as it is, since the speakers belong to its checksum."""
    with in_place():
        with _manifest(folder) as manifest:
            manifest.pop("strangers", None)
        if strangers:
            manifest["strangers"] = {"mean": strangers.mean, "deviation": strangers.deviation}
        _write_manifest(folder, manifest)


def _described(recogniser: Recogniser, checksum: int, channel: int) -> dict[str, Any]:
    return {
        "format": FORMAT_VERSION,
        "written_by": f"spkrec {__version__}",
        "sample_rate": recogniser.rate,
        "channel": channel,
        "checksum": checksum,
    }


def write_system(folder: str, recogniser: Recogniser, channel: int = -1) -> None:
    """The rename of system.mdl is the one step that replaces a system: till then, the manifest has both."""
    checksum = checksum_of(recogniser)
    require(
        not SpeakerStore(_inside(folder, _SPEAKERS), checksum).has_another_systems_speakers(),
        f"{os.path.abspath(folder)} has enrolled speakers, whom new models could not recognise; move the "
        "folder elsewhere to keep it, or delete it, and run again",
    )
    manifest, old_graphs = _described(recogniser, checksum, channel), set()
    with in_place():
        old = None
        with suppress(SpkrecError):  # there is no whole system to keep
            old = open_system(folder)
        if old and old.store.system != checksum:
            old_graphs = graph_names(old.recogniser)
            _write_manifest(
                folder, _described(old.recogniser, old.store.system, old.channel) | {"next": manifest}
            )
        save_model(_inside(folder, _MODELS), recogniser)
        _write_manifest(folder, manifest)
    for name in old_graphs - graph_names(recogniser):
        os.remove(_inside(folder, name))
