"""The files of their own that users name in a recipe's options: features, scores, networks and presets."""

import os
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from spkrec.errors import SpkrecError, require
from spkrec.io.text import read_lines


class OwnFeature(NamedTuple):
    name: str
    lines: list[str]  # options of compute-features
    ready: str  # or else a script of features, or a folder with SET/feats.scp


def words_of(option: str) -> list[str]:
    return [word.strip() for word in option.split(",") if word.strip()]


def located(path: str, bases: Sequence[str], flag: str) -> str:
    """A path as it reads from the first of the folders that has it."""
    for base in bases:
        if os.path.exists(found := os.path.join(base, os.path.expanduser(path))):
            return os.path.abspath(found)
    raise SpkrecError(f"{flag}: {path}: no such file")


def located_network(network: str, bases: Sequence[str]) -> str:
    is_file = network.endswith(".onnx") or os.sep in network
    return located(network, bases, "--network") if is_file else network


def name_of(path: str) -> str:
    """A file's stem, or its folder's name where the stem is Kaldi's `feats`, as one plain word."""
    stem = os.path.splitext(os.path.basename(path))[0]
    stem = os.path.basename(os.path.dirname(path)) if stem == "feats" else stem
    return re.sub(r"[^A-Za-z0-9_]", "_", stem) or "own"


def own_feature(word: str, bases: Sequence[str], known: Collection[str], flag: str) -> OwnFeature:
    is_path = word.endswith((".conf", ".scp")) or "/" in word
    choices = f"{', '.join(known)}, a .conf file, a .scp file or a folder/"
    require(is_path, f"{flag} is one of {choices}, and not '{word}'")
    path = located(word, bases, flag)
    name = name_of(path)
    # These name folders under exp/.
    is_taken = name in known or name in ("all", "own", "log", "plan", "conf", "system", "measured", "refused")
    name = f"own_{name}" if is_taken else name
    if path.endswith(".conf"):
        return OwnFeature(name, [line for _, line in read_lines(path)], "")
    return OwnFeature(name, [], path)


def own_scores(option: str, bases: Sequence[str]) -> dict[str, str]:
    """Each file by its name in the report."""
    paths = [located(word, bases, "--scores") for word in words_of(option)]
    named = {name_of(path): path for path in paths}
    require(len(named) == len(paths), "--scores: the files need different names, which the report shows")
    return named
