"""A table of vectors as one matrix."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np

from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.errors import SpkrecError, error_context, require
from spkrec.io.lookalikes import require_known
from spkrec.io.tables import Table
from spkrec.io.text import read_map
from spkrec.numerics.arrays import LARGEST_VALUE, TOO_LARGE, Array, Entry
from spkrec.numerics.threads import batched


def stack_vectors(entries: Iterable[Entry], name: str) -> tuple[list[str], Array]:
    """Keys and float32 rows. A matrix of one row counts as a vector."""
    keys: list[str] = []
    rows = bytearray()
    size = 0
    for key, vector in entries:
        if not vector.size or (vector.ndim == 2 and len(vector) != 1):
            raise SpkrecError(f"{name}: key {key}: expected a vector, but its shape is {vector.shape}")
        size = size or vector.size
        if vector.size != size:
            raise SpkrecError(f"{name}: key {key} has {vector.size} dimensions, but {keys[0]} has {size}")
        keys.append(key)
        rows += (
            vector if vector.dtype == np.float32 else vector.clip(-1e38, 1e38).astype(np.float32)
        ).tobytes()
    vectors = np.frombuffer(rows, np.float32).reshape(len(keys), size)
    if keys and max(vectors.max(), -vectors.min()) > LARGEST_VALUE:
        raise SpkrecError(f"{name}: key {keys[np.abs(vectors).argmax() // size]}: {TOO_LARGE}")
    return keys, vectors


def read_vectors(table: Table) -> tuple[list[str], Array]:
    keys, vectors = stack_vectors(table, table.name)
    require(keys, f"{table.name}: the table is empty")
    return keys, vectors


def check_accounted_for(wanted: Iterable[str], found: Iterable[str], lost: set[str], name: str) -> None:
    """No utterance goes missing unless it was named as lost."""
    require_known(set(wanted) - lost, found, f"{name} has no entry for")


def listed_entries(table: Table, wanted: Collection[str], lost: set[str]) -> Iterator[Entry]:
    """The table's entries with these keys, all of which it must have unless they were lost."""
    listed = table.locations or {}
    found = [key for key in listed if key not in wanted]  # a script's other entries are not read
    for key, array in table.fetch([key for key in listed if key in wanted]) if listed else table:
        found.append(key)
        if key in wanted:
            yield key, array
    check_accounted_for(wanted, found, lost | table.lost.keys(), table.name)


def read_labelled(
    table: Table | str, utt2spk: str, lost: set[str], utt2session: str = ""
) -> LabelledEmbeddings:
    """The vectors of the utterances in utt2spk, which may name only part of the table."""
    speaker_of = read_map(utt2spk, 1)
    table = Table(table) if isinstance(table, str) else table
    keys, vectors = stack_vectors(listed_entries(table, speaker_of, lost), table.name)
    require(keys, f"{table.name} has no vector for any utterance of {utt2spk}")
    data = LabelledEmbeddings.from_names(vectors, [speaker_of[key] for key in keys], keys)
    if not utt2session:
        return data
    session_of = read_map(utt2session, 1)
    check_accounted_for(keys, session_of, set(), utt2session)
    return replace(data, sessions=tuple(session_of[key] for key in keys))


def map_vectors(
    function: Callable[[Array], Array], entries: Iterable[Entry], name: str, block: int
) -> Iterator[Entry]:
    """Apply a function of a matrix of rows to a table, a block at a time."""
    for batch in batched(entries, block, lambda _: 1):
        keys, vectors = stack_vectors(batch, name)
        with error_context(name):
            results = function(vectors).astype(np.float32)
        yield from zip(keys, results, strict=True)
