"""A system's folder: system.json names its format, system.mdl holds its models, speakers.db its speakers."""

import json
import os

from spkrec import __version__
from spkrec.errors import SpkrecError, require
from spkrec.io.files import open_file
from spkrec.io.models import checksum_of, read_model, save_model
from spkrec.io.text import write_lines
from spkrec.system.recogniser import Recogniser
from spkrec.system.speakers import SpeakerStore

FORMAT_VERSION = 1
_MANIFEST, _MODELS, _SPEAKERS = "system.json", "system.mdl", "speakers.db"


def _inside(folder: str, name: str) -> str:
    """Absolute, so that no folder's name reads as a command."""
    return os.path.abspath(os.path.join(folder, name))


def open_speakers(folder: str) -> SpeakerStore:
    path = _inside(folder, _MANIFEST)
    require(os.path.isdir(folder), f"{folder}: no such folder; egs/custom writes a system as WORK/exp/system")
    require(os.path.isfile(path), f"{folder}: not a trained system, or a damaged one: it lacks {_MANIFEST}")
    try:
        with open_file(path) as stream:
            manifest = json.load(stream)
        newer = f"{folder}: its format is {manifest['format']}, newer than this release's; upgrade spkrec"
        require(manifest["format"] <= FORMAT_VERSION, newer)
        return SpeakerStore(_inside(folder, _SPEAKERS), int(manifest["checksum"]))
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise SpkrecError(f"{path}: damaged: it cannot be read") from None


def open_system(folder: str) -> tuple[Recogniser, SpeakerStore]:
    store, path = open_speakers(folder), _inside(folder, _MODELS)
    require(os.path.isfile(path), f"{folder}: damaged: it lacks {_MODELS}")
    recogniser, header = read_model(path)
    is_own = isinstance(recogniser, Recogniser) and header["checksum"] == store.system
    require(is_own, f"{folder}: damaged: {_MODELS} is not the one that {_MANIFEST} describes")
    return recogniser, store


def write_system(folder: str, recogniser: Recogniser, channel: int = -1) -> None:
    checksum = checksum_of(recogniser)
    require(
        not SpeakerStore(_inside(folder, _SPEAKERS), checksum).has_another_systems_speakers(),
        f"{os.path.abspath(folder)} has enrolled speakers, whom new models could not recognise; move the "
        "folder elsewhere to keep it, or delete it, and run again",
    )
    save_model(_inside(folder, _MODELS), recogniser)
    manifest = {
        "format": FORMAT_VERSION,
        "written_by": f"spkrec {__version__}",
        "sample_rate": recogniser.rate,
        "channel": channel,
        "checksum": checksum,
    }
    write_lines(_inside(folder, _MANIFEST), [json.dumps(manifest, indent=2)])
