"""Reading Kaldi tables, in order or by key."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property
from itertools import islice, pairwise
from typing import IO, TypeVar

from spkrec.errors import SpkrecError, describe, error_context, require
from spkrec.io import records
from spkrec.io.codec import check_finite, is_finite, read_key, read_object
from spkrec.io.files import open_file, reading
from spkrec.io.overwriting import protect
from spkrec.io.provenance import Origin, read_lost, read_origin
from spkrec.io.shards import WHOLE, Shard
from spkrec.io.specifiers import Location, Specifier, parse_location, parse_specifier
from spkrec.io.text import read_map
from spkrec.log import progress, say
from spkrec.numerics.arrays import Array, Entry, spread

Value = TypeVar("Value")

# Kaldi lets a row range overshoot a little, because segment times round differently from frames.
_ROW_OVERSHOOT = 3


def read_archive(name: str, read_value: Callable[[IO[bytes]], Value]) -> Iterator[tuple[str, Value]]:
    seen: set[str] = set()
    last = ""
    with reading(name) as stream:
        while True:
            key = None
            try:
                if (key := read_key(stream)) is None:
                    return
                require(key not in seen, "duplicate key")
                value = read_value(stream)
            except (SpkrecError, OSError):
                with error_context(name + (f": key {key}" if key else last and f": after key {last}")):
                    raise
            seen.add(last := key)
            yield key, value


def _cut(array: Array, ranges: tuple[slice, ...]) -> Array:
    require(len(ranges) <= array.ndim, "a vector has no columns to take a range of")
    for part, size, slack in zip(ranges, array.shape, (_ROW_OVERSHOOT, 0), strict=False):
        if part.stop is not None and (part.start >= size or part.stop > size + slack):
            raise SpkrecError(f"the range {part.start}:{part.stop - 1} is outside the shape {array.shape}")
    return array[ranges]


class _Fetcher(ExitStack):
    """Reads objects from where scp lines point, keeping the latest archive open."""

    _name = ""
    _stream: IO[bytes]

    def fetch(self, location: Location) -> Array:
        if location.offset is None:
            with reading(location.name) as stream:
                array = read_object(stream)
        else:
            if location.name != self._name:
                self.close()
                self._name = ""
                self._stream = self.enter_context(open_file(location.name))
                self._name = location.name
            self._stream.seek(location.offset)
            array = read_object(self._stream)
        return check_finite(_cut(array, location.ranges) if location.ranges else array)


def _sizes(locations: list[Location]) -> list[float]:
    """Each entry's bytes, from the gaps between offsets; the mean where there is no gap to go by."""
    gaps = [
        max(0, (after.offset or 0) - (before.offset or 0)) if before.name == after.name else 0
        for before, after in pairwise(locations)
    ]
    usual = sum(gaps) / max(1, len(gaps) - gaps.count(0)) or 1.0
    return [float(gap or usual) for gap in [*gaps, 0]]


def _read_script(name: str) -> dict[str, Location]:
    locations = {}
    for key, value in read_map(name).items():
        try:
            locations[key] = parse_location(value)
        except SpkrecError as error:
            raise SpkrecError(f"{name}: key {key}: {error}") from None
    return locations


class Table:
    """A table to read in order, any number of times. With `p`, bad entries are named and skipped."""

    def __init__(self, rspecifier: str, shard: Shard = WHOLE) -> None:
        self.specifier: Specifier = parse_specifier(rspecifier)
        self.name = self.specifier.name
        self.failed = 0
        self.locations: dict[str, Location] | None = None
        self._shard = shard
        if self.specifier.script:
            self.locations = _read_script(self.name)
            protect(self._files())
            if shard != WHOLE:
                sizes = _sizes(list(self.locations.values()))
                self.locations = dict(shard.take(list(self.locations.items()), sizes))
        else:
            protect([self.name])

    def _files(self) -> list[str]:
        return list(dict.fromkeys(location.name for location in (self.locations or {}).values()))

    @cached_property
    def origin(self) -> Origin:
        if self.locations is None:
            return read_origin([self.name])
        takes_columns = any(len(location.ranges) > 1 for location in self.locations.values())
        return () if takes_columns else read_origin(self._files())

    @cached_property
    def lost(self) -> dict[str, str]:
        """The utterances that gave no entry, with their causes."""
        return read_lost(self.name)

    def __iter__(self) -> Iterator[Entry]:
        if self.locations is not None:
            return self.fetch(list(self.locations))
        return islice(self._stream(), self._shard.job - 1, None, self._shard.jobs)

    def with_progress(self) -> Iterator[Entry]:
        return progress(self, None if self.locations is None else len(self.locations), "entries")

    def sample(self, count: int) -> Iterator[Entry]:
        """Entries spread over a script, or the first of an archive."""
        if self.locations is None:
            return islice(self, count)
        return self.fetch(spread(list(self.locations), count))

    def note_files(self) -> None:
        """Note the archives behind a script, for a command whose jobs read them in its place."""
        for name in self._files():
            records.note_input(name)

    def fetch(self, keys: list[str]) -> Iterator[Entry]:
        assert self.locations is not None
        with _Fetcher() as fetcher:
            for key in keys:
                try:
                    array = fetcher.fetch(self.locations[key])
                except (SpkrecError, OSError) as error:
                    source = f" in {self.locations[key].name}" if isinstance(error, SpkrecError) else ""
                    self._skip_or_raise(SpkrecError(f"{self.name}: key {key}{source}: {describe(error)}"))
                else:
                    yield key, array

    def _stream(self) -> Iterator[Entry]:
        try:
            for key, array in read_archive(self.name, read_object):
                if is_finite(array):
                    yield key, array
                else:
                    self._skip_or_raise(SpkrecError(f"{self.name}: key {key}: it holds NaN or infinity"))
        except SpkrecError as error:
            self._skip_or_raise(error)

    def _skip_or_raise(self, error: SpkrecError) -> None:
        if "p" not in self.specifier.flags:
            raise error
        self.failed += 1
        say(f"warning: skipped {error}")


class KeyedTable:
    """A table to read by key. An archive's entries are kept in memory unless `s,cs` or `o` allow less."""

    def __init__(self, rspecifier: str) -> None:
        self._table = Table(rspecifier)
        self._flags = self._table.specifier.flags
        self._unread = iter(self._table)
        self._kept: dict[str, Array] = {}
        self._last_read = self._last_asked = ""

    def __enter__(self) -> "KeyedTable":
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if error_type is None and self._table.locations is None:
            for _entry in self._unread:  # a pipe's failure only shows at its end
                pass

    def __getitem__(self, key: str) -> Array:
        if self._table.locations is None:
            array = self._from_archive(key)
        else:
            array = dict(self._table.fetch([key])).get(key) if key in self._table.locations else None
        if array is None:
            if "s" in self._flags and self._table.locations is None:
                self._kept.clear()
                while self._read_next():  # a false promise of order would be the real cause
                    pass
            raise SpkrecError(f"{self._table.name} has no entry for {key}")
        return array

    def _read_next(self) -> Entry | None:
        if entry := next(self._unread, None):
            key, last = entry[0], self._last_read
            fault = f"{self._table.name}: 's' is set, but it is not sorted: {key} comes after {last}"
            require("s" not in self._flags or key > last, fault)
            self._last_read = key
        return entry

    def _from_archive(self, key: str) -> Array | None:
        name = self._table.name
        if "cs" in self._flags:
            require(key >= self._last_asked, f"{name}: 'cs' is set, but {key} is asked for out of order")
            self._last_asked = key
            self._kept = {kept: array for kept, array in self._kept.items() if kept >= key}
        while key not in self._kept and not ("s" in self._flags and self._last_read > key):
            if not (entry := self._read_next()):
                break
            if entry[0] >= self._last_asked:
                self._kept[entry[0]] = entry[1]
        return self._kept.pop(key, None) if "o" in self._flags else self._kept.get(key)
