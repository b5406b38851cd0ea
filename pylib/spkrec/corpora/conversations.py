"""Recordings of several speakers each, perhaps with their true turns."""

import os

from spkrec.corpora.custom import anchored_audio
from spkrec.corpora.folders import find_audio, write_set
from spkrec.diarization.turns import Turn
from spkrec.errors import require, some
from spkrec.io.datadir import DataDir
from spkrec.io.files import exists
from spkrec.io.lookalikes import lookalike_hint
from spkrec.io.rttm import as_field, read_rttm, recording_ids, rttm_lines
from spkrec.io.text import read_map, write_lines
from spkrec.log import say


def _sources(corpus: str, base: str) -> dict[str, str]:
    if exists(script := os.path.join(corpus, "wav.scp")):
        sources = anchored_audio(read_map(script), base, corpus)
        return {as_field(key): source for key, source in sources.items()}
    paths = [os.path.join(corpus, path) for path in find_audio(corpus)]
    return {key: os.path.abspath(path) for path, key in recording_ids(paths).items()}


def _reference_files(corpus: str) -> list[str]:
    """Kaldi's recipes call theirs plainly `rttm`."""
    return sorted(
        os.path.join(folder, name)
        for folder, _, names in os.walk(corpus, followlinks=True)
        for name in names
        if name.lower().rpartition(".")[2] == "rttm" and not name.startswith(".")
    )


def _read_references(paths: list[str]) -> dict[str, list[Turn]]:
    reference, path_of = {}, dict[str, str]()
    for path in paths:
        for recording, turns in read_rttm(path).items():
            other = path_of.setdefault(recording, path)
            require(other == path, f"{other} and {path} both have {recording}; name one with --reference")
            reference[recording] = turns
    return reference


def prepare_conversations(corpus: str, output: str, reference_file: str, base: str) -> None:
    """OUTPUT is a data directory of whole recordings, with the file `rttm` if there is a reference."""
    require(os.path.isdir(corpus), f"{corpus}: no such folder")
    sources = _sources(corpus, base)
    require(sources, f"{corpus}: it has no audio or video files, and no wav.scp that lists some")
    paths = [reference_file] if reference_file else _reference_files(corpus)
    reference = _read_references(paths)
    known, unheard = sorted(reference.keys() & sources.keys()), sorted(reference.keys() - sources.keys())
    hint = lookalike_hint(unheard, sources.keys() - reference.keys())
    require(
        known or not paths,
        f"{some(paths)}: no SPEAKER line names a recording such as {some([*sources])}{hint}",
    )
    if unheard:
        say(f"warning: {corpus} has no audio for the reference's {some(unheard)}, which is not scored{hint}")
    write_set(DataDir({"wav.scp": sources, "utt2spk": {key: key for key in sources}}), output)
    rttm = os.path.join(output, "rttm")
    if known:
        write_lines(rttm, (line for key in known for line in rttm_lines(key, reference[key])))
    elif os.path.exists(rttm):
        os.remove(rttm)
