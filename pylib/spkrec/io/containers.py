"""What audio files' headers promise. libsndfile reads a truncated file short without a word, so we check."""

import os
import re
import struct
from typing import IO, NamedTuple

from spkrec.errors import SpkrecError, require

# A program that writes WAV to a pipe puts 0 or a value near 2 or 4 GiB in place of the length.
_PLACEHOLDERS = (range(1), range(0x7FFF0000, 0x80000100), range(0xFFFFFF00, 1 << 32))
_LARGEST_OGG_PAGE = 65307
_PCM = 1


class WavLayout(NamedTuple):
    rate: int
    is_mono_pcm16: bool
    data_start: int
    data_bytes: int
    claimed_bytes: int


def is_placeholder(length: int) -> bool:
    return any(length in values for values in _PLACEHOLDERS)


def _wav_layout(stream: IO[bytes]) -> WavLayout:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(12)
    description = b""
    while len(header := stream.read(8)) == 8:
        name, length = struct.unpack("<4sI", header)
        start = stream.tell()
        if name == b"fmt ":
            description = stream.read(16)
        elif name == b"data":
            require(len(description) == 16, "corrupt WAV header: no format before the samples")
            encoding, channels, rate, _, _, bits = struct.unpack("<HHIIHH", description)
            held = size - start if is_placeholder(length) else length
            if held > size - start:
                raise SpkrecError(f"truncated: it has {size - start} of the {length} bytes in its header")
            return WavLayout(rate, (encoding, channels, bits) == (_PCM, 1, 16), start, held, length)
        stream.seek(start + length + length % 2)
    raise SpkrecError("truncated or corrupt WAV file: it has no samples")


def _check_sphere(stream: IO[bytes]) -> None:
    stream.seek(0)
    header = stream.read(1024)
    require(
        b"shorten" not in header,
        "shorten-coded SPHERE cannot be read directly; in wav.scp write `KEY sph2pipe -f wav FILE |` "
        "or `KEY ffmpeg -v error -i FILE -f wav - |`",
    )
    fields = {name: int(value) for name, value in re.findall(rb"(\w+) -(?:i|s\d) (\d{1,18})\s", header)}
    promised = fields.get(b"sample_count", 0) * fields.get(b"channel_count", 1)
    promised *= fields.get(b"sample_n_bytes", 1)
    held = stream.seek(0, os.SEEK_END) - len(header)
    require(held >= promised, f"truncated: it has {held} of the {promised} bytes in its header")


def _check_ogg(stream: IO[bytes]) -> None:
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - _LARGEST_OGG_PAGE))
    tail = stream.read()
    page = tail[tail.rfind(b"OggS\0") :]
    ends_stream = len(page) > 27 and page[5] & 4
    is_whole = ends_stream and len(page) >= 27 + page[26] + sum(page[27 : 27 + page[26]])
    require(is_whole, "truncated: the last Ogg page is missing")


def check_container(stream: IO[bytes]) -> WavLayout | None:
    """Refuse a truncated file. For WAV, also say where the samples are."""
    magic = stream.read(12)
    require(magic, "it is empty")
    if magic.startswith(b"RIFF") and magic.endswith(b"WAVE"):
        return _wav_layout(stream)
    if magic.startswith(b"NIST_1A"):
        _check_sphere(stream)
    elif magic.startswith(b"OggS"):
        _check_ogg(stream)
    return None
