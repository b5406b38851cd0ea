"""Which values of wav.scp, or of a script of vectors, hold the same thing under another name."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from itertools import groupby

import numpy as np

from spkrec.errors import SpkrecError, error_context
from spkrec.io.audio import AudioSettings, read_blocks, stored_rate
from spkrec.io.codec import read_object
from spkrec.io.files import open_file
from spkrec.io.specifiers import parse_location

_LOSSLESS_MAGIC = (b"RIFF", b"RF64", b"fLaC", b"NIST", b"FORM")
_GLANCE = 2048


def _file(source: str) -> Hashable:
    """The same for all links to a file. A command stands for itself, and is not run."""
    try:
        status = os.stat(source)
    except (OSError, ValueError):
        return source
    return (status.st_dev, status.st_ino) if status.st_ino else source


def _glance(path: str) -> Hashable:
    """Quick to get, and the same for copies: a lossless file's first samples, or another's middle bytes."""
    import soundfile

    with open(path, "rb") as stream:
        if stream.read(4) in _LOSSLESS_MAGIC:
            with suppress(soundfile.LibsndfileError), soundfile.SoundFile(path) as sound:
                return hash((sound.frames, sound.read(_GLANCE, "float32").tobytes()))
        stream.seek(os.path.getsize(path) // 2)
        return hash(stream.read(_GLANCE))


def _samples(path: str) -> Hashable:
    """A digest of them all. Silence is no one's recording, so it has none."""
    digest, is_heard = hashlib.sha256(), False
    with open_file(path) as stream:
        rate = stored_rate(stream)
        stream.seek(0)
        for block in read_blocks(stream, rate, AudioSettings()):
            digest.update(block.astype(np.float32).data)
            is_heard |= bool(block.any())
    return digest.digest() if is_heard else None


def _split(paths: list[str], feature: Callable[[str], Hashable]) -> Iterable[list[str]]:
    groups = defaultdict(list)
    for path in paths:
        with suppress(SpkrecError, OSError):  # computing its features will name the cause
            if (value := feature(path)) is not None:
                groups[value].append(path)
    return groups.values()


def audio_identities(
    sources: Iterable[str], suspects: Collection[str], durations: Mapping[str, str]
) -> dict[str, Hashable]:
    """Values that are equal where a source holds the same audio as a suspect, which is one of the sources.

    Each test is dearer than the last, and only files that still resemble a suspect go on to it.
    """
    identities = {source: _file(source) for source in sources}
    path_of = {identity: source for source, identity in identities.items() if identity != source}
    watched = {path_of.get(identities[source]) for source in suspects}
    groups = [[path for path in path_of.values() if os.path.isfile(path)]]
    features: list[Callable[[str], Hashable]] = [_glance, _samples]
    if all(path in durations for path in groups[0]):
        features.insert(0, durations.get)
    for feature in features:
        parts = (part for group in groups for part in _split(group, feature))
        groups = [part for part in parts if len(part) > 1 and not watched.isdisjoint(part)]
    original = {identities[path]: identities[group[0]] for group in groups for path in group}
    return {source: original.get(identity, identity) for source, identity in identities.items()}


def vector_identities(sources: Iterable[str]) -> dict[str, Hashable]:
    """Values that are equal where vectors are. Those in commands, and parts of matrices, are not read."""
    locations = {source: parse_location(source) for source in sources}
    identities: dict[str, Hashable] = {source: source for source in locations}
    stored = [source for source, place in locations.items() if place.offset is not None and not place.ranges]
    for archive, group in groupby(stored, lambda source: locations[source].name):
        with open_file(archive) as stream, error_context(archive):
            for source in group:
                stream.seek(locations[source].offset or 0)
                if (vector := read_object(stream)).any():
                    identities[source] = hash(vector.astype(np.float32).tobytes())
    return identities
