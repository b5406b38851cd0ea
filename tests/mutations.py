"""Seeded ways to damage a file. Each takes its bytes and a `random.Random`, and gives new bytes."""

import io
import json
import re
import struct
import zlib

import numpy as np

from spkrec.io.codec import read_key, read_object, write_object
from spkrec.numerics.arrays import fingerprint

NUMBERS = ["0", "-1", "-0", "1e308", "1e-320", "1e30", "nan", "inf", "2147483648", "0x10", "1_0", "١٢", "²"]
NUMBERS += ["1,5", "9" * 19, "9" * 400, "9" * 5000]
WORDS = [*NUMBERS, *"[]:,-=#'\"\\%*é\0\x1b\r\n\t\ufeff\u2028\x85\xa0", "", "x" * 5000]
WORDS += ["[]", "[0:1]", "[1:0]", "[0:1,0:1]", ":0", "--", "%s", "{}", "target", "ark", "p", "--help"]
WORDS += ["--config", "$(>evaluated)", "a[$(>evaluated)]", "`>evaluated`"]
INTEGERS = [0, 1, 2, 3, -1, -2, 255, 65535, 1 << 24, (1 << 31) - 1, -(1 << 31), 0x7F7FFFFF, 0x7FC00000]
VALUES = [
    None,
    True,
    0,
    -1,
    3,
    10**9,
    10**400,
    0.5,
    -1e300,
    float("nan"),
    "",
    "gmm",
    [],
    [1],
    ["a"],
    [[]],
    {},
]


def damage_bytes(content, random):
    """Headers lie near the start, so half of the changes do too."""
    for _ in range(random.choice([1, 1, 2, 4])):
        place = random.randrange(1 + min(len(content), random.choice([64, 1 << 30])))
        other = random.randrange(1 + len(content))
        piece, replaced = random.choice(
            [
                (random.randbytes(1), 1),
                (struct.pack("<i", random.choice(INTEGERS)), 4),
                (content[other : other + 20], 0),
                (b"", random.choice([1, 4, len(content)])),
            ]
        )
        content = content[:place] + piece + content[place + replaced :]
    return content


def damage_anywhere(content, random):
    """One byte, in a file that is mostly zeros and has headers throughout."""
    place = random.choice(np.flatnonzero(np.frombuffer(content, np.uint8)))
    return content[:place] + random.randbytes(1) + content[place + 1 :]


def damage_text(content, random):
    if random.random() < 0.15:
        return damage_bytes(content, random)
    parts = re.split(rb"([\s=:,\[\]]+)", content)
    for _ in range(random.choice([1, 1, 2, 3])):
        place = random.randrange(len(parts))
        word = random.choice([random.choice(WORDS).encode()] * 3 + [random.choice(parts)])
        if re.fullmatch(rb"[-\d.e]+", parts[place]) and random.random() < 0.7:
            word = random.choice(NUMBERS).encode()
        parts[place] = random.choice([word, word, word + parts[place], parts[place] + word])
    return b"".join(parts)


def _entries(content):
    stream = io.BytesIO(content)
    return {key: read_object(stream) for key in iter(lambda: read_key(stream), None)}


def _archive(entries):
    stream = io.BytesIO()
    for key, array in entries.items():
        stream.write(f"{key} ".encode())
        write_object(stream, array)
    return stream.getvalue()


def _reshaped(array, random):
    changes = [array[:0], array[:1], array[1:], array[..., 1:], array.T, array.ravel(), array[None], -array]
    changes += [0 * array, array.astype(float), array.astype(np.int32)]
    return np.ascontiguousarray(random.choice(changes))


def damage_entry(content, random):
    """A sound archive, one of whose entries has another shape, sign or type."""
    entries = _entries(content)
    key = random.choice(list(entries))
    changed = _reshaped(entries[key], random)
    return _archive(
        entries | {key: changed if changed.ndim < 2 + (changed.dtype.kind == "f") else changed[0]}
    )


def _slots(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from _slots(node[key])


def damage_model(content, random):
    """A model whose checksum is right, but one of whose fields or arrays is not."""
    arrays = _entries(content)
    header = json.loads(arrays.pop("header").astype(np.uint8).tobytes())
    slots = list(_slots(header))
    if random.random() < 0.5:
        node = random.choice([holder for holder, key in slots if key == "array"])
        changed = _reshaped(arrays[node["array"]].reshape(node["shape"]), random)
        node["shape"], node["integer"] = changed.shape, node["integer"] or changed.dtype.kind == "i"
        stored = changed.astype(np.float32 if changed.dtype == np.float32 else float)
        arrays[node["array"]] = stored.reshape((-1, changed.shape[-1]) if changed.size else (0, 0))
    else:
        (holder, key), (other, other_key) = random.choices(slots, k=2)
        holder[key] = random.choice([random.choice(VALUES), json.loads(json.dumps(other[other_key]))])
        if random.random() < 0.1:
            del holder[key]
    header["checksum"] = zlib.crc32(json.dumps(header.get("model")).encode(), fingerprint(*arrays.values()))
    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    return _archive({"header": text.astype(np.float32)[None]} | arrays)
