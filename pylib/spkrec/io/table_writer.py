"""Writing Kaldi tables."""

import os
import re
from contextlib import ExitStack
from typing import IO

from spkrec.errors import SpkrecError, require
from spkrec.io.codec import MAX_KEY_BYTES, check_finite, write_object
from spkrec.io.files import writing
from spkrec.io.provenance import Origin, is_plain_table, write_lost, write_origin
from spkrec.io.specifiers import parse_specifier
from spkrec.io.text import read_map
from spkrec.log import say
from spkrec.numerics.arrays import Array

_WORD = re.compile(r"[^\s\0-\x1f]+")
_NOT_A_WORD = f"a key is one word of at most {MAX_KEY_BYTES} bytes"


class TableWriter(ExitStack):
    """Use in a `with` block. Files appear only if the block ends well. Scripts hold absolute paths.

    The origin and the utterances in `lost` are written beside the table at the end.
    """

    def __init__(self, wspecifier: str, compression: int = 0, origin: Origin = ()) -> None:
        super().__init__()
        self.lost: dict[str, str] = {}
        self._origin = origin
        self._specifier = parse_specifier(wspecifier, for_writing=True)
        self._compression = compression
        self._keys: set[str] = set()
        self._archive: IO[bytes] | None = None
        self._script: IO[bytes] | None = None
        self._destinations: dict[str, str] = {}

    def __enter__(self) -> "TableWriter":
        archive, script = self._specifier.archive, self._specifier.script
        with ExitStack() as opened:
            opened.push(self._write_provenance)
            if script and archive:
                self._script = opened.enter_context(writing(script))
                self._path = os.path.abspath(archive)
            if archive:
                self._archive = opened.enter_context(writing(archive))
            else:
                self._destinations = read_map(self._specifier.name)
            self.push(opened.pop_all())
        return self

    def _write_provenance(self, error_type: type | None, *_: object) -> None:
        archive, script = self._specifier.archive, self._specifier.script
        if error_type is None and archive and is_plain_table(archive):
            write_origin(archive, self._origin)
            for name in filter(is_plain_table, (archive, script or "")):
                write_lost(name, {key: cause for key, cause in self.lost.items() if key not in self._keys})

    def __len__(self) -> int:
        return len(self._keys)

    def write(self, key: str, array: Array) -> None:
        encoded = key.encode()
        try:
            require(_WORD.fullmatch(key) and len(encoded) <= MAX_KEY_BYTES, _NOT_A_WORD)
            require(key not in self._keys, "duplicate key")
            check_finite(array)
        except SpkrecError as error:
            raise SpkrecError(f"{self._specifier.name}: cannot write {key}: {error}") from None
        self._keys.add(key)
        if self._archive is None:
            self._write_to_own_file(key, array)
            return
        self._archive.write(encoded + b" ")
        if self._script:
            self._script.write(f"{key} {self._path}:{self._archive.tell()}\n".encode())
        self._encode(self._archive, array)
        if "f" in self._specifier.flags:
            self._archive.flush()

    def _encode(self, stream: IO[bytes], array: Array) -> None:
        write_object(stream, array, text="t" in self._specifier.flags, compression=self._compression)

    def _write_to_own_file(self, key: str, array: Array) -> None:
        if key in self._destinations:
            with writing(self._destinations[key]) as stream:
                self._encode(stream, array)
        elif "p" in self._specifier.flags:
            say(f"warning: skipped {key}: {self._specifier.name} names no file for it")
        else:
            raise SpkrecError(f"{self._specifier.name} names no file for {key}")
