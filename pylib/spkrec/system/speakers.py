"""Enrolled speakers, in SQLite, which makes each change atomic and lets processes take turns."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np

from spkrec.errors import SpkrecError, require
from spkrec.numerics.arrays import Array

_VALUES = np.dtype("<f4")
_WAIT_SECONDS = 120
_BLOCK_SPEAKERS = 256
# Every change gives its row a new id. The vectors come last, so that listing never reads them.
_SCHEMA = """CREATE TABLE IF NOT EXISTS speakers (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, recordings INTEGER NOT NULL,
    seconds REAL NOT NULL, system INTEGER NOT NULL, model_checksum INTEGER NOT NULL,
    total_checksum INTEGER NOT NULL, model BLOB NOT NULL, total BLOB NOT NULL)"""
# Lets a loaded system see what has changed without a pass over the table.
_INDEX = "CREATE INDEX IF NOT EXISTS versions ON speakers (id, model_checksum)"


class Speaker(NamedTuple):
    name: str
    recordings: int
    seconds: float


class Block(NamedTuple):
    names: list[str]
    models: Array


def _checksum(name: str, recordings: int, values: bytes) -> int:
    return zlib.crc32(values, zlib.crc32(f"{name} {recordings}".encode()))


class SpeakerStore:
    def __init__(self, path: str, system: int) -> None:
        """`system` is the checksum of the models, without which the speakers' vectors mean nothing."""
        self._path, self.system = path, system
        self._blocks: dict[tuple[tuple[int, int], ...], Block] = {}
        self._loading = Lock()

    @contextmanager
    def _transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        if writing and not os.path.exists(self._path):
            Path(self._path).touch(0o600)  # voices are biometric data
        is_new = not os.path.exists(self._path)
        require(
            is_new or os.access(self._path, os.R_OK), f"{self._path}: only its owner may read it; see chmod"
        )
        try:
            with closing(
                sqlite3.connect(":memory:" if is_new else self._path, timeout=_WAIT_SECONDS)
            ) as database:
                database.execute("PRAGMA secure_delete = ON")
                with database:
                    database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                    database.execute(_SCHEMA)
                    database.execute(_INDEX)
                    yield database
        except sqlite3.OperationalError as error:
            raise SpkrecError(f"{self._path}: cannot be used: {error}") from None
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise SpkrecError(f"{self._path}: damaged: {error}") from None

    def _checked(self, name: str, recordings: int, system: int, checksum: int, values: bytes) -> Array:
        advice = "remove them and enrol them again"
        require(system == self.system, f"{self._path}: '{name}' was enrolled with other models; {advice}")
        is_whole = isinstance(values, bytes) and checksum == _checksum(name, recordings, values)
        require(is_whole, f"{self._path}: the entry of '{name}' is damaged; {advice}")
        return np.frombuffer(values, _VALUES)

    def _read_block(self, database: sqlite3.Connection, condition: str, *values: object) -> Block:
        query = f"SELECT name, recordings, system, model_checksum, model FROM speakers WHERE {condition}"
        rows = database.execute(query, values).fetchall()
        return Block([row[0] for row in rows], np.array([self._checked(*row) for row in rows]))

    def blocks(self) -> list[Block]:
        """Everyone's models as they stand now. Only the blocks that have changed are read again."""
        blocks = {}
        with self._loading, self._transaction() as database:
            versions = database.execute(
                "SELECT id, model_checksum FROM speakers INDEXED BY versions ORDER BY id"
            ).fetchall()
            for _, group in groupby(versions, lambda version: version[0] // _BLOCK_SPEAKERS):
                key = tuple(group)
                blocks[key] = self._blocks.get(key) or self._read_block(
                    database, "id BETWEEN ? AND ?", key[0][0], key[-1][0]
                )
                is_whole = len(blocks[key].names) == len(key)
                require(is_whole, f"{self._path}: damaged: its index and its speakers disagree")
            self._blocks = blocks
        return list(blocks.values())

    def one(self, name: str) -> Block:
        with self._transaction() as database:
            block = self._read_block(database, "name = ?", name)
        require(block.names, f"'{name}' is not enrolled")
        return block

    def listed(self) -> list[Speaker]:
        with self._transaction() as database:
            rows = database.execute("SELECT name, recordings, seconds FROM speakers ORDER BY name")
            return list(map(Speaker._make, rows))

    def has_another_systems_speakers(self) -> bool:
        with self._transaction() as database:
            return bool(
                database.execute("SELECT 1 FROM speakers WHERE system != ?", [self.system]).fetchone()
            )

    def add(
        self, additions: list[tuple[Speaker, Array]], model_of: Callable[[Array, int], Array], replace: bool
    ) -> list[Speaker]:
        """Add recordings' totals to their speakers', all or none. Gives the speakers as they then stand."""
        query = "SELECT seconds, recordings, system, total_checksum, total FROM speakers WHERE name = ?"
        speakers = []
        with self._transaction(writing=True) as database:
            for (name, recordings, seconds), total in additions:
                if not replace and (old := database.execute(query, [name]).fetchone()):
                    total = total + self._checked(name, *old[1:])
                    seconds, recordings = seconds + old[0], recordings + old[1]
                vectors = [part.astype(_VALUES).tobytes() for part in (model_of(total, recordings), total)]
                checksums = [_checksum(name, recordings, part) for part in vectors]
                speakers.append(Speaker(name, recordings, seconds))
                database.execute(
                    "REPLACE INTO speakers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                    [*speakers[-1], self.system, *checksums, *vectors],
                )
        return speakers

    def remove(self, names: list[str]) -> None:
        """All or none. SQLite overwrites the space that they took."""
        with self._transaction(writing=True) as database:
            for name in dict.fromkeys(names):
                removed = database.execute("DELETE FROM speakers WHERE name = ?", [name]).rowcount
                require(removed, f"'{name}' is not enrolled")
        self._blocks = {}
