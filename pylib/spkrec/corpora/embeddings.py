"""Sets of ready-made vectors, as other toolkits' extractors leave them.

Kaldi writes exp/NAME/xvectors_SET/xvector.scp, whose paths start at its recipe's folder, and leaves out
utterances with no voiced frames. WeSpeaker writes exp/NAME/embeddings/SET/xvector.scp. With both, utt2spk
stays in the data directory.
"""

import os
import re
from functools import cache
from glob import escape, glob
from pathlib import Path

from spkrec.corpora.custom import anchored_command
from spkrec.errors import SpkrecError, require, some
from spkrec.io import records
from spkrec.io.datadir import EMBEDDINGS, EXTRACTORS_SCRIPTS, LOST_EMBEDDINGS, DataDir, validate
from spkrec.io.files import exists, is_input_pipe
from spkrec.io.lookalikes import lookalike_hint
from spkrec.io.text import read_map
from spkrec.log import say

# A smaller set may lose as many as one of this size.
_SMALL_SET = 30
_PLACE_IN_ARCHIVE = re.compile(r"(?::\d+)?(?:\[[\d:,]*\])?$")


def _scripts_at(path: str) -> list[str]:
    if not os.path.isdir(path):
        require(path.lower().endswith(".scp"), f"{path}: name a script, which ends in .scp, or its folder")
        return [path]
    records.note_input(path)
    for depth in ("", "*", "*/*"):
        patterns = (os.path.join(escape(path), depth, name) for name in EXTRACTORS_SCRIPTS)
        if scripts := sorted(script for pattern in patterns for script in glob(pattern)):
            return scripts
    raise SpkrecError(f"{path}: there is no {' or '.join(EXTRACTORS_SCRIPTS)} in this folder")


def _find_scripts(folder: str, base: str, names: str) -> list[str]:
    """In the set's folder, or else from the caller's or the corpus's."""
    roots, scripts = [folder, base, os.path.dirname(folder)], []
    is_one_name = any(os.path.exists(os.path.join(root, names)) for root in roots)
    for name in [names] if is_one_name else names.split(","):
        path = next(filter(exists, (os.path.join(root, name) for root in roots)), "")
        require(path, f"--embeddings: there is no {name} in {folder} or in {os.path.abspath(base)}")
        scripts += _scripts_at(path)
    return scripts


def _read_places(script: str, base: str, keys: dict[str, str]) -> dict[str, str]:
    """A script's values for some keys, meaning the same from any folder."""
    folder = Path(script).absolute().parent
    roots = [Path(base).absolute(), folder, *folder.parents, *folder.resolve().parents]

    @cache
    def find(archive: str) -> str:
        # Last, beside the script, for a folder that was copied from another machine.
        paths = [*(root / archive for root in roots), folder / os.path.basename(archive)]
        found = next(filter(os.path.isfile, paths), None)
        require(found, f"{script}: its archive {archive} is neither there nor beside the script")
        return str(found)

    def anchored(value: str) -> str:
        if is_input_pipe(value):
            return anchored_command(value, base)
        archive = _PLACE_IN_ARCHIVE.sub("", value, count=1)
        return find(archive) + value[len(archive) :]

    return {key: anchored(value) for key, value in read_map(script).items() if key in keys}


def _gather(scripts: list[str], folder: str, base: str, speaker_of: dict[str, str]) -> dict[str, str]:
    """Sets may share keys, so scripts whose folder is named for this one shut out the others."""
    set_names = {os.path.basename(folder).lower(), os.path.basename(os.path.realpath(folder)).lower()}
    own = [script for script in scripts if Path(script).parent.name.lower().endswith(tuple(set_names))]
    places: dict[str, str] = {}
    for group in (own, [script for script in scripts if script not in own]):
        for script in group:
            for key, place in _read_places(script, base, speaker_of).items():
                if places.setdefault(key, place) != place:
                    raise SpkrecError(f"{key} has a vector in {places[key]} and in {place}; name one script")
        if places:
            break
    return places


def read_embedded_set(folder: str, base: str, names: str, max_lost: float) -> DataDir:
    """A set whose utterances are vectors. `names` are scripts or extractors' folders, with commas between."""
    listing = os.path.join(folder, "utt2spk")
    advice = "give the data directories as the corpus, and the extractor's folder as --embeddings"
    require(exists(listing), f"{folder}: it has no utt2spk; {advice}")
    files = {"utt2spk": (speaker_of := read_map(listing, 1))}
    if exists(sessions := os.path.join(folder, "utt2session")):
        files["utt2session"] = read_map(sessions, 1)
    scripts = _find_scripts(folder, base, names)
    files[EMBEDDINGS] = places = _gather(scripts, folder, base, speaker_of)
    if lost := sorted(speaker_of.keys() - places.keys()):
        count = f"{listing}: {len(lost)} of {len(speaker_of)} utterances have no vector in {some(scripts)}"
        unused = {key for script in scripts for key in read_map(script)} - speaker_of.keys()
        message = f"{count}, and are lost: {some(lost)}{lookalike_hint(lost, unused)}"
        is_bearable = places and len(lost) <= max_lost * max(_SMALL_SET, len(speaker_of))
        require(is_bearable, f"{message}; --max-lost allows a share of {max_lost:g}")
        say(message)
        files[LOST_EMBEDDINGS] = dict.fromkeys(lost, "the extractor left no vector for it")
    validate(data := DataDir(files), folder)
    return data
