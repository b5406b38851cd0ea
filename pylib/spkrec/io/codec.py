"""Kaldi's objects to and from bytes. The only module that touches kaldiio.

kaldiio writes small plain objects and codes evenly compressed ones. It gets only bytes whose type and size
have been checked here, and never sees a pickle. Its codec for speech features is several times slower than
Kaldi's, so quartiles.py stands in for that.
"""

import io
import struct
from codecs import BOM_UTF16_LE
from collections.abc import Iterator
from itertools import chain
from typing import IO

import numpy as np
from kaldiio import matio
from kaldiio.compression_header import GlobalHeader

from spkrec.errors import SpkrecError, require
from spkrec.io import quartiles
from spkrec.numerics.arrays import Array, spans

MAX_OBJECT_BYTES = 1 << 32
MAX_KEY_BYTES = 4096
_PIECE_BYTES = 1 << 24
_BLOCK_VALUES = 1 << 20
_BINARY = b"\0B"
_VECTORS: dict[bytes, np.dtype] = {b"FV ": np.dtype("<f4"), b"DV ": np.dtype("<f8")}
_MATRICES: dict[bytes, np.dtype] = {b"FM ": np.dtype("<f4"), b"DM ": np.dtype("<f8")}
_BYTES_PER_CODE = {b"CM ": 1, b"CM2 ": 2, b"CM3 ": 1}
_SIZED_INTEGER = np.dtype([("size", "u1"), ("value", "<i4")])


def read_exactly(stream: IO[bytes], count: int) -> bytes:
    if not 0 <= count <= MAX_OBJECT_BYTES:
        raise SpkrecError(f"corrupt header: it claims {count} bytes, and the limit for one object is 4 GiB")
    # In pieces, so that a false size takes no more memory than the data that is really there.
    first = stream.read(count if count < _PIECE_BYTES else _PIECE_BYTES)
    if len(first) == count:
        return first
    pieces, missing = [first], count - len(first)
    while missing and pieces[-1]:
        pieces.append(stream.read(min(missing, _PIECE_BYTES)))
        missing -= len(pieces[-1])
    if missing:
        raise SpkrecError(f"truncated: the data ends {missing} bytes early")
    return b"".join(pieces)


def read_key(stream: IO[bytes]) -> str | None:
    """The next key of an archive, or None at its end."""
    key = bytearray()
    while byte := stream.read(1):
        if not byte.isspace():
            key += byte
            if byte < b" " or len(key) > MAX_KEY_BYTES:
                require(not key.startswith(BOM_UTF16_LE), "not UTF-8 text; save it as UTF-8")
                raise SpkrecError("not a Kaldi archive, or a corrupt one: no key where one should start")
        elif key:
            try:
                name = key.decode().removeprefix("\ufeff")
            except UnicodeDecodeError:
                raise SpkrecError("corrupt archive: a key is not UTF-8 text") from None
            if byte not in b" \t":
                raise SpkrecError(f"key {name} has no value after a space or a tab")
            return name
    require(not key, "truncated: the data ends inside a key")
    return None


def _read_integers(start: bytes, stream: IO[bytes]) -> Array:
    (count,) = struct.unpack("<i", start + read_exactly(stream, 2))
    items = np.frombuffer(read_exactly(stream, count * _SIZED_INTEGER.itemsize), _SIZED_INTEGER)
    require((items["size"] == 4).all(), "not a vector of 32-bit integers")
    return items["value"].copy()


@np.errstate(all="ignore")
def _read_compressed(kind: bytes, stream: IO[bytes]) -> Array:
    start = read_exactly(stream, 16)
    header = GlobalHeader(kind.decode().strip(), *struct.unpack("<ffii", start))
    require(min(header.rows, header.cols) >= 0, "corrupt header")
    size = header.rows * header.cols * _BYTES_PER_CODE[kind]
    if kind != b"CM ":
        whole = io.BytesIO(_BINARY + kind + start + read_exactly(stream, size))
        return np.asarray(matio.read_matrix_or_vector(whole), np.float32)
    levels = np.frombuffer(read_exactly(stream, 8 * header.cols), "<u2").reshape(-1, 4)
    codes = np.frombuffer(read_exactly(stream, size), np.uint8).reshape(header.cols, header.rows)
    return quartiles.decode(codes, header.uint_to_float(levels))


def _read_binary(stream: IO[bytes]) -> Array:
    kind = read_exactly(stream, 3)
    if dtype := _VECTORS.get(kind):
        width, size = struct.unpack("<bi", read_exactly(stream, 5))
        require(width == 4, "corrupt header")
        return np.frombuffer(read_exactly(stream, size * dtype.itemsize), dtype)
    if dtype := _MATRICES.get(kind):
        width, rows, other_width, columns = struct.unpack("<bibi", read_exactly(stream, 10))
        require(width == other_width == 4 and rows >= 0 and columns >= 0, "corrupt header")
        return np.ndarray((rows, columns), dtype, read_exactly(stream, rows * columns * dtype.itemsize))
    if kind[0] == 4:
        return _read_integers(kind[1:], stream)
    if kind in (b"CM2", b"CM3"):
        kind += read_exactly(stream, 1)
    require(kind in _BYTES_PER_CODE, f"not a Kaldi matrix or vector: its type is {kind!r}")
    return _read_compressed(kind, stream)


def _text_fault(lines: list[bytes]) -> str:
    for word in b"".join(lines).strip().removeprefix(b"[").removesuffix(b"]").split():
        try:
            float(word)
        except ValueError:
            return f"'{word[:24].decode(errors='replace')}' is not a number such as -1.25"
    return "write its numbers between [ and ]"


def _read_text(start: bytes, stream: IO[bytes], dtype: type) -> Array:
    lines = [start if start == b"\n" else start + stream.readline(_PIECE_BYTES)]
    require(not lines[0].startswith(b"PKL"), "the entry is a Python pickle, which is never loaded")
    try:
        if not lines[0].lstrip().startswith(b"["):
            require(lines[0].endswith(b"\n"), "truncated, or not a Kaldi matrix or vector")
            return np.array(lines[0].split(), dtype=np.int32)
        held = 0
        while b"]" not in lines[-1]:
            require((held := held + len(lines[-1])) <= MAX_OBJECT_BYTES, "it is over the limit of 4 GiB")
            lines.append(stream.readline(_PIECE_BYTES))
            require(lines[-1] and b"\0" not in lines[-1], "truncated: a text matrix has no closing ]")
        body = b"".join(lines).strip()
        is_last = body.index(b"]") == len(body) - 1
        require(is_last, "something follows the closing ] on its line, which must end in LF or CRLF")
        rows = [row for line in body[1:-1].splitlines() if (row := line.split())]
        require(len({len(row) for row in rows}) <= 1, "the rows of a text matrix differ in length")
        with np.errstate(over="ignore"):
            values: Array = np.fromiter(map(float, chain.from_iterable(rows)), dtype)
    except (ValueError, OverflowError):
        raise SpkrecError(f"not a Kaldi matrix or vector: {_text_fault(lines)}") from None
    return values.reshape(len(rows), -1) if len(lines) > 1 and rows else values


def _tidied(array: Array) -> Array:
    """Kaldi refuses a matrix with only one empty side, and one could claim billions of rows in no bytes."""
    return array if array.size or array.ndim != 2 else array.reshape(0, 0)


def read_object(stream: IO[bytes], *, binary: bool = False, text_type: type = np.float32) -> Array:
    """A matrix, a vector or an integer vector. With `binary`, the two-byte binary mark is already read."""
    if binary:
        return _tidied(_read_binary(stream))
    start = read_exactly(stream, 1)
    if start != _BINARY[:1]:
        return _read_text(start, stream, text_type)
    require(read_exactly(stream, 1) == _BINARY[1:], "corrupt header")
    return _tidied(_read_binary(stream))


def _row_blocks(matrix: Array) -> Iterator[Array]:
    """A long recording's features are written a block at a time, since a copy would double the memory."""
    rows = max(1, _BLOCK_VALUES // max(1, matrix.shape[1]))
    return (matrix[block] for block in spans(len(matrix), rows))


def _as_text(array: Array) -> Iterator[str]:
    if array.dtype.kind == "i":
        yield "".join(f"{value} " for value in array.tolist()) + "\n"
        return
    row = ("%.9g " if array.dtype == np.float32 else "%.17g ") * array.shape[-1]
    if array.ndim == 1 or not array.size:
        yield f" [ {row % tuple(array.tolist()) if array.size else ''}]\n"
        return
    yield " ["
    for block in _row_blocks(array):
        yield "".join("\n  " + row % tuple(values) for values in block.tolist())
    yield "]\n"


@np.errstate(all="ignore")
def _write_compressed(stream: IO[bytes], matrix: Array, method: int) -> None:
    matrix = matrix.astype(np.float32, copy=False)
    header = GlobalHeader.compute(matrix, method)
    stream.write(_BINARY)
    header.write(stream)
    if header.type != "CM":
        stream.writelines(header.float_to_uint(block).tobytes() for block in _row_blocks(matrix))
        return
    codes = []
    for block in _row_blocks(matrix.T):
        columns = np.ascontiguousarray(block)
        levels = quartiles.rising(header.float_to_uint(quartiles.quantiles(columns)))
        stream.write(levels.tobytes())
        codes.append(quartiles.encode(columns, header.uint_to_float(levels)).tobytes())
    stream.writelines(codes)


def _write_large(stream: IO[bytes], matrix: Array) -> None:
    token = b"FM " if matrix.dtype == np.float32 else b"DM "
    stream.write(_BINARY + token + struct.pack("<bibi", 4, len(matrix), 4, matrix.shape[1]))
    stream.writelines(block.astype(_MATRICES[token], copy=False).tobytes() for block in _row_blocks(matrix))


def write_object(stream: IO[bytes], array: Array, *, text: bool = False, compression: int = 0) -> None:
    """`compression` is one of Kaldi's methods (1 to 7), or 0 for none. It applies to binary matrices."""
    array = _tidied(array)
    if text:
        stream.writelines(part.encode() for part in _as_text(array))
    elif array.dtype.kind == "i":
        items = np.empty(1 + len(array), _SIZED_INTEGER)
        items["size"], items["value"] = 4, np.append(len(array), array)
        stream.write(_BINARY + items.tobytes())
    elif compression and array.ndim == 2 and array.size:
        _write_compressed(stream, array, compression)
    elif array.ndim == 2 and array.size > _BLOCK_VALUES:
        _write_large(stream, array)
    else:
        matio.write_array(stream, array)


def is_finite(array: Array) -> bool:
    if array.ndim == 2 and array.size > _BLOCK_VALUES:
        return all(np.isfinite(block).all() for block in _row_blocks(array))
    # A search of the bytes starts several times faster than `all`, which tells on a table of short vectors.
    return 0 not in np.isfinite(array).tobytes("A")


def check_finite(array: Array) -> Array:
    if not is_finite(array):
        raise SpkrecError("it holds NaN or infinity")
    return array
