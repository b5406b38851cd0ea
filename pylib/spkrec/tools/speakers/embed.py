"""Write a vector for each recording, as a table or for NumPy.

Examples:
  spkrec embed monday.m4a clips vectors.npz
  spkrec embed --system=exp/system clips ark,scp:vectors.ark,vectors.scp

A vector's key is its file's path; in a table, a space is written %20. A file that gives no vector is named,
the others are written, and the exit status is 1. For a Kaldi data directory, see extract-embeddings.
See also compare.
"""

import zipfile
from collections.abc import Iterable

import numpy as np

from spkrec.corpora.folders import as_key
from spkrec.errors import require
from spkrec.io.files import replacing
from spkrec.io.table_writer import TableWriter
from spkrec.log import progress
from spkrec.numerics.arrays import Entry
from spkrec.system.api import System
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.system_tools import Failures, add_audio, add_optional_system, audio_paths


def configure(parser: Parser) -> None:
    add_audio(parser)
    parser.operand("wspecifier", "vectors: FILE.npz, ark:FILE, ark,t:- or ark,scp:ARK,SCP")
    add_optional_system(parser)


def _write_npz(path: str, entries: Iterable[Entry]) -> None:
    """One at a time, where numpy.savez would hold them all."""
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for key, vector in entries:
            with archive.open(zipfile.ZipInfo(f"{key}.npy"), "w") as member:
                np.save(member, vector)


def _write_table(wspecifier: str, entries: Iterable[Entry]) -> None:
    with TableWriter(wspecifier) as writer:
        for key, vector in entries:
            writer.write(as_key(key), vector)


def run(args: Args) -> None:
    is_table = ":" in args.wspecifier
    is_npz = args.wspecifier.lower().endswith(".npz")
    require(is_table or is_npz, f"{args.wspecifier}: the output comes last, as FILE.npz or ark:FILE")
    paths = list(dict.fromkeys(audio_paths(args.audio)))
    failures, vectors = Failures(len(paths)), System(args.system).embeddings(paths, channel=args.channel)

    def entries() -> Iterable[Entry]:
        yield from failures.without(paths, progress(vectors, len(paths), "files"))
        if failures.count == len(paths):
            failures.require_none()  # before an empty output can replace a file

    (_write_npz if is_npz else _write_table)(args.wspecifier, entries())
    failures.require_none()
