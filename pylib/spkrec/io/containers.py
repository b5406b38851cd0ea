"""What media files' own structure promises. Decoders read a truncated file short without a word."""

import os
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from spkrec.errors import SpkrecError, require

# A program that writes to a pipe puts 0 or a value near 2 or 4 GiB in place of a length.
_PLACEHOLDERS = (range(1), range(0x7F000000, 0x7F000100), range(0x7FFF0000, 0x80000100))
_LEAST_TOP_PLACEHOLDER = 0xFFFFFF00
_WAV_EXTENSIBLE = 0xFFFE
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_LONGEST_TAG_BYTES = 1 << 24
_SEGMENT_CLUSTER_OR_BLOCK = (b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75", b"\xa3", b"\xa0")


class Excerpt:
    """Bytes `start` to `end` of a stream, as a file of its own. `head` stands in for its first bytes."""

    def __init__(self, stream: IO[bytes], start: int, end: int, head: bytes = b"") -> None:
        self._stream, self._start, self._head = stream, start, head
        self._position = 0
        self.size = max(0, end - start)

    def part(self, start: int, end: int, head: bytes = b"") -> "Excerpt":
        return Excerpt(self._stream, self._start + start, self._start + end, head)

    def at(self, position: int, count: int) -> bytes:
        if position + count > self.size:
            count = self.size - position
        if count <= 0:
            return b""
        self._stream.seek(self._start + position)
        data = self._stream.read(count)
        if position < len(self._head):
            head = self._head[position : position + count]
            return head + data[len(head) :]
        return data

    def read(self, count: int) -> bytes:
        data = self.at(self._position, count)
        self._position += len(data)
        return data

    def readinto(self, buffer: memoryview) -> int:
        data = self.at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self.size)[whence])
        return self._position

    def tell(self) -> int:
        return self._position


def without_id3(stream: IO[bytes]) -> Excerpt:
    """Taggers put an ID3 tag in front of any kind of file."""
    start, size = 0, stream.seek(0, os.SEEK_END)
    require(size, "it is empty")
    stream.seek(0)
    while len(tag := stream.read(10)) == 10 and tag.startswith(b"ID3"):
        footer = 10 if tag[5] & 0x10 else 0
        start += 10 + footer + sum(byte << 7 * place for place, byte in enumerate(tag[:5:-1]))
        _require_bytes(size, start)
        stream.seek(start)
    return Excerpt(stream, start, size)


def _require_bytes(held: int, promised: int) -> None:
    if held < promised:
        raise SpkrecError(f"truncated: it has {held} of the {promised} bytes in its header")


def _is_placeholder(length: int) -> bool:
    return _LEAST_TOP_PLACEHOLDER <= length < 1 << 32 or any(length in values for values in _PLACEHOLDERS)


class WavLayout(NamedTuple):
    encoding: int
    channels: int
    rate: int
    bits: int
    samples: Excerpt


def wav_layout(file: Excerpt) -> WavLayout:
    """Of a RIFF or RF64 file that is whole."""
    position, description, long_length = 12, b"", None
    while len(header := file.at(position, 8)) == 8:
        name, length = struct.unpack("<4sI", header)
        position += 8
        if name == b"fmt ":
            description = file.at(position, min(length, 26))
        elif name == b"ds64":
            long_length = int.from_bytes(file.at(position + 8, 8), "little")
        elif name == b"data":
            require(len(description) >= 16, "corrupt WAV header: no format before the samples")
            encoding, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", description)
            if encoding == _WAV_EXTENSIBLE:
                encoding = int.from_bytes(description[24:], "little")
            held = file.size - position
            if long_length is not None:
                length = long_length if 0 < long_length < 2**63 - 1 else held
            elif _is_placeholder(length) or held >= 1 << 32:  # the header cannot count that far
                length = held
            _require_bytes(held, length)
            return WavLayout(encoding, channels, rate, bits, file.part(position, position + length))
        position += length + length % 2
    raise SpkrecError("truncated or corrupt WAV file: it has no samples")


def _check_sphere(file: Excerpt) -> None:
    header = file.at(0, 1024)
    require(
        b"shorten" not in header,
        "shorten-coded SPHERE cannot be read directly; in wav.scp write `KEY sph2pipe -f wav FILE |` "
        "or `KEY ffmpeg -v error -i FILE -f wav - |`",
    )
    fields = {name: int(value) for name, value in re.findall(rb"(\w+) -(?:i|s\d) (\d{1,18})\s", header)}
    promised = fields.get(b"sample_count", 0) * fields.get(b"channel_count", 1)
    _require_bytes(file.size - len(header), promised * fields.get(b"sample_n_bytes", 1))


def _stated_size(header: bytes) -> int:
    """Of the formats that give one size for the whole file, or 0."""
    header = header.ljust(24, b"\0")
    if header.startswith(b"riff"):  # Wave64
        (size,) = struct.unpack_from("<Q", header, 16)
        return int(size) if size < 2**63 - 1 else 0
    if header.startswith(b".snd"):
        start, length = struct.unpack_from(">II", header, 4)
    elif header.startswith((b"FORM", b"RIFX")):
        start, length = 8, int.from_bytes(header[4:8], "big")
    elif header.startswith(b"RIFF") and header[8:12] == b"AVI ":
        start, length = 8, int.from_bytes(header[4:8], "little")
    else:
        return 0
    # Some writers count a byte of padding that they leave out.
    return 0 if _is_placeholder(length) else start + length - 1


class _Chunk(NamedTuple):
    size: int  # with its header; 0 if nothing more is promised
    is_vital: bool  # other bytes at the end may be a tag, or padding


def _mp4_box(header: bytes) -> _Chunk:
    size, name, long_size = struct.unpack_from(">I4sQ", header)
    return _Chunk(long_size if size == 1 else size, name in (b"mdat", b"moov", b"moof"))


def _caf_chunk(header: bytes) -> _Chunk:
    name, size = struct.unpack_from(">4sq", header)
    return _Chunk(12 + size if size >= 0 else 0, name in (b"data", b"pakt"))


def _flv_tag(header: bytes) -> _Chunk:
    return _Chunk(15 + int.from_bytes(header[1:4], "big"), header[0] in (8, 9))


def _asf_object(header: bytes) -> _Chunk:
    return _Chunk(int.from_bytes(header[16:24], "little"), header.startswith(b"\x36\x26\xb2\x75"))


def _matroska_element(header: bytes) -> _Chunk:
    """An element of unknown size, as a browser writes them, is stepped into rather than over."""
    name_bytes = 9 - header[0].bit_length()
    size_bytes = 9 - header[name_bytes].bit_length()
    if name_bytes > 4 or size_bytes > 8:
        return _Chunk(0, False)
    unknown = (1 << 7 * size_bytes) - 1
    size = int.from_bytes(header[name_bytes : name_bytes + size_bytes], "big") & unknown
    content = 0 if size == unknown else size
    return _Chunk(name_bytes + size_bytes + content, header.startswith(_SEGMENT_CLUSTER_OR_BLOCK))


def _check_chunks(file: Excerpt, position: int, parse: Callable[[bytes], _Chunk]) -> None:
    while position < file.size and (chunk := parse(file.at(position, 24).ljust(24, b"\0"))).size:
        position += chunk.size
        if chunk.is_vital:
            _require_bytes(file.size, position)


def check_size(file: Excerpt) -> None:
    """Refuse a file that ends before its structure does. WAV, FLAC and Ogg are checked as they are read."""
    header = file.at(0, 24)
    if header.startswith(b"NIST_1A"):
        _check_sphere(file)
    elif header[4:8] in (b"ftyp", b"moov", b"mdat", b"wide"):
        _check_chunks(file, 0, _mp4_box)
    elif header.startswith(b"\x1a\x45\xdf\xa3"):
        _check_chunks(file, 0, _matroska_element)
    elif header.startswith(b"caff"):
        _check_chunks(file, 8, _caf_chunk)
    elif header.startswith(b"FLV"):
        _check_chunks(file, 13, _flv_tag)
    elif header.startswith(b"\x30\x26\xb2\x75"):
        _check_chunks(file, 0, _asf_object)
    else:
        _require_bytes(file.size, _stated_size(header))


def _has_right_checksum(page: bytes) -> bool:
    """Ogg's CRC is zlib's with the bits in the other order, and without its inversions."""
    covered = (page[:22] + bytes(4) + page[26:]).translate(_REVERSED_BITS)
    checksum = zlib.crc32(covered, 0xFFFFFFFF) ^ 0xFFFFFFFF
    return checksum.to_bytes(4, "big").translate(_REVERSED_BITS) == page[22:26]


def ogg_links(file: Excerpt) -> Iterator[Excerpt]:
    """The files that were joined to make this one. FFmpeg stops where their rates or codecs differ.

    The last page must be whole, but need not say that it is the last: Android's and Telegram's do not.
    """
    start = position = 0
    was_first = True
    while len(header := file.at(position, 27 + 255)):
        if not header.startswith(b"OggS"[: len(header)]):  # a tag, if no page follows
            gap = file.at(position, _LONGEST_TAG_BYTES).find(b"OggS\0")
            if gap < 0:
                break
            require(file.at(position + gap + 5, 1) == b"\2", f"corrupt: no Ogg page is at byte {position}")
            position += gap
            continue
        parts = header[26] if len(header) > 26 else 0
        size = 27 + parts + sum(header[27 : 27 + parts])
        require(position + size <= file.size, "truncated: its last Ogg page is incomplete")
        require(_has_right_checksum(file.at(position, size)), f"corrupt: in the Ogg page at byte {position}")
        is_first = bool(header[5] & 2)
        if is_first and not was_first:
            yield file.part(start, position)
            start = position
        position, was_first = position + size, is_first
    yield file.part(start, position)


def mp3_indexed_frames(file: Excerpt) -> int:
    """The number of frames in an MP3 file's Xing or VBRI index, or 0 if it has none."""
    header = file.at(0, 64)
    if xing := re.search(rb"(?s)(?:Xing|Info)...(.)(....)", header):
        has_count = xing[1][0] & 1
        return int.from_bytes(xing[2], "big") if has_count else 0
    return int.from_bytes(header[50:54], "big") if header[36:40] == b"VBRI" else 0
