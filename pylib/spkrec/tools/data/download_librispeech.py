"""Fetch subsets of LibriSpeech from OpenSLR.

Example:
  spkrec download-librispeech dev-clean,dev-other downloads

A subset appears in OUTPUT/LibriSpeech only once it is checked and whole. LibriSpeech is licensed CC BY 4.0.
See also prepare-librispeech.
"""

import os
import shutil

from spkrec.corpora.download import fetch, unpack
from spkrec.corpora.librispeech import CHECKSUMS, URL, find_subset
from spkrec.errors import require
from spkrec.io import records
from spkrec.io.text import read_pairs
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("subsets", f"separated by commas, from {', '.join(CHECKSUMS)}")
    parser.operand("output", "a folder")
    parser.option("url", "", f"a mirror, in place of {URL}", metavar="URL")
    parser.option("checksums", "", "md5sum's output, in place of the published checksums", metavar="FILE")
    parser.repeatable("have", "skip the subsets that are in this folder", "DIR")


def _download(subset: str, url: str, md5: str, output: str) -> None:
    archive, scratch = os.path.join(output, f"{subset}.tar.gz"), os.path.join(output, f".{subset}.unpacking")
    corpus = os.path.join(output, "LibriSpeech")
    os.makedirs(corpus, exist_ok=True)
    say(f"fetching {url}/{subset}.tar.gz")
    fetch(f"{url}/{subset}.tar.gz", md5, archive)
    try:
        shutil.rmtree(scratch, ignore_errors=True)
        unpack(archive, scratch)
        unpacked = os.path.join(scratch, "LibriSpeech")
        require(os.path.isdir(os.path.join(unpacked, subset)), f"{archive}: it has no LibriSpeech/{subset}")
        notes = [entry.name for entry in os.scandir(unpacked) if entry.is_file()]
        for name in [*notes, subset]:
            os.replace(os.path.join(unpacked, name), os.path.join(corpus, name))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    os.remove(archive)


def run(args: Args) -> None:
    subsets, checksums = args.subsets.replace(",", " ").split(), CHECKSUMS
    if args.checksums:
        checksums = {
            name.lstrip("*").removesuffix(".tar.gz"): md5 for _, md5, name in read_pairs(args.checksums, 1)
        }
    for subset in subsets:
        require(
            subset in CHECKSUMS and subset in checksums, f"there is no checksum for a subset called {subset}"
        )
    for subset in subsets:
        if not find_subset([*args.have, args.output], subset):
            _download(subset, (args.url or URL).rstrip("/"), checksums[subset], args.output)
    for folder in (args.output, os.path.join(args.output, "LibriSpeech")):
        records.note_output(folder)
