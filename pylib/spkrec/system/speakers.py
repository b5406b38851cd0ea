"""Enrolled speakers, in SQLite, which makes each change atomic and lets processes take turns."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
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
# Fingerprints of the audio that has been enrolled. Release 0.1.0 kept none.
_RECORDINGS = """CREATE TABLE IF NOT EXISTS recordings (
    fingerprint INTEGER NOT NULL, name TEXT NOT NULL, PRIMARY KEY (fingerprint, name)) WITHOUT ROWID"""
_RECORDINGS_INDEX = "CREATE INDEX IF NOT EXISTS recordings_of ON recordings (name)"


class Speaker(NamedTuple):
    name: str
    recordings: int
    seconds: float


class Enrolled(NamedTuple):
    names: list[str]
    models: Array  # a row for each


class Addition(NamedTuple):
    """New recordings of one speaker."""

    speaker: Speaker
    total: Array
    fingerprints: Sequence[int] = ()


# A block of speakers is known by its rows' ids and checksums.
_Block = tuple[tuple[int, int], ...]


def _checksum(name: str, recordings: int, values: bytes) -> int:
    return zlib.crc32(values, zlib.crc32(f"{name} {recordings}".encode()))


class SpeakerStore:
    def __init__(self, path: str, system: int) -> None:
        """`system` is the checksum of the models, without which the speakers' vectors mean nothing."""
        self._path, self.system = path, system
        self._forget()
        self._loading = Lock()

    def _forget(self) -> None:
        self._version: object = None
        self._everyone = Enrolled([], np.empty((0, 0), _VALUES))
        self._places: dict[_Block, slice] = {}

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
                    if writing:
                        database.execute(_RECORDINGS)
                        database.execute(_RECORDINGS_INDEX)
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

    def _read(self, database: sqlite3.Connection, condition: str, *values: object) -> Enrolled:
        query = f"SELECT name, recordings, system, model_checksum, model FROM speakers WHERE {condition}"
        rows = database.execute(query, values).fetchall()
        return Enrolled([row[0] for row in rows], np.array([self._checked(*row) for row in rows]))

    def _current_version(self, database: sqlite3.Connection) -> object:
        """A change raises the last id or lowers the count. The file's times show that it has been swapped."""
        if not os.path.exists(self._path):
            return None
        status = os.stat(self._path)
        query = "SELECT (SELECT max(id) FROM speakers), (SELECT count(*) FROM speakers)"
        return database.execute(query).fetchone(), status.st_ino, status.st_mtime_ns, status.st_ctime_ns

    def _reload(self, database: sqlite3.Connection) -> None:
        """Only the blocks that have changed are read again."""
        query = "SELECT id, model_checksum FROM speakers INDEXED BY versions ORDER BY id"
        versions = database.execute(query).fetchall()
        names: list[str] = []
        models, places = np.empty((0, 0), _VALUES), {}
        for _, group in groupby(versions, lambda version: version[0] // _BLOCK_SPEAKERS):
            key = tuple(group)
            if old := self._places.get(key):
                block = Enrolled(self._everyone.names[old], self._everyone.models[old])
            else:
                block = self._read(database, "id BETWEEN ? AND ?", key[0][0], key[-1][0])
            require(
                len(block.names) == len(key), f"{self._path}: damaged: its index and its speakers disagree"
            )
            if not names:
                models = np.empty((len(versions), block.models.shape[1]), _VALUES)
            places[key] = slice(len(names), len(names) + len(key))
            models[places[key]] = block.models
            names += block.names
        self._everyone, self._places = Enrolled(names, models), places

    def everyone(self) -> Enrolled:
        """As they stand now. While nothing changes, it is the same object each time."""
        with self._loading, self._transaction() as database:
            if (version := self._current_version(database)) != self._version:
                self._reload(database)
                self._version = version
            return self._everyone

    def one(self, name: str) -> Enrolled:
        with self._transaction() as database:
            found = self._read(database, "name = ?", name)
        require(found.names, f"'{name}' is not enrolled")
        return found

    def owners(self, fingerprints: Iterable[int]) -> dict[int, list[str]]:
        """Under which names each of these recordings is enrolled."""
        query = "SELECT name FROM recordings JOIN speakers USING (name) WHERE fingerprint = ?"
        with self._transaction() as database:
            if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'recordings'").fetchone():
                return {}
            return {key: [name for (name,) in database.execute(query, [key])] for key in fingerprints}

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
        self, additions: Iterable[Addition], model_of: Callable[[Array, int], Array], replace: bool
    ) -> list[Speaker]:
        """Add recordings' totals to their speakers', all or none. Gives the speakers as they then stand."""
        query = "SELECT seconds, recordings, system, total_checksum, total FROM speakers WHERE name = ?"
        speakers = []
        with self._transaction(writing=True) as database:
            for (name, recordings, seconds), total, fingerprints in additions:
                if not replace and (old := database.execute(query, [name]).fetchone()):
                    total = total + self._checked(name, *old[1:])
                    seconds, recordings = seconds + old[0], recordings + old[1]
                else:
                    database.execute("DELETE FROM recordings WHERE name = ?", [name])
                heard = [(fingerprint, name) for fingerprint in fingerprints]
                database.executemany("REPLACE INTO recordings VALUES (?, ?)", heard)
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
                database.execute("DELETE FROM recordings WHERE name = ?", [name])
        with self._loading:
            self._forget()
