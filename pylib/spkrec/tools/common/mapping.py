"""Tools that turn one table into another."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from spkrec.errors import error_context, require
from spkrec.io.models import StoredModel
from spkrec.io.provenance import Origin, Step
from spkrec.io.table_writer import TableWriter
from spkrec.io.tables import Table
from spkrec.log import say
from spkrec.numerics.arrays import Array, Entry
from spkrec.numerics.threads import batched, ordered_map
from spkrec.tools.common.options import Args, Parser

_CELLS_PER_TASK = 1 << 18


def add_output(parser: Parser, text: str) -> None:
    parser.operand("wspecifier", f"{text}: ark:FILE, ark,t:- or ark,scp:ARK,SCP")
    parser.option("compress", False, "write matrices in Kaldi's lossy compressed form")
    parser.option("compression_method", 1, "Kaldi's method, from 1 to 7", choices=range(1, 8))
    parser.shard()


def add_tables(parser: Parser, reads: str, writes: str) -> None:
    parser.operand("rspecifier", f"{reads}: ark:FILE or scp:FILE")
    add_output(parser, writes)


def open_output(args: Args, origin: Origin = ()) -> TableWriter:
    return TableWriter(args.wspecifier, args.compression_method if args.compress else 0, origin)


def say_count(done: int, failed: int) -> None:
    say(f"done {done}, failed {failed}")


def convert_table(
    args: Args,
    convert: Callable[[Iterable[Entry]], Iterable[Entry]],
    model: StoredModel[Any] | None = None,
    settings: dict[str, Any] | None = None,
    *,
    must_agree: Collection[str] = (),
) -> None:
    """The model, which must have been trained on such a table, and the settings join the output's origin."""
    table = Table(args.rspecifier, args.shard)
    origin = table.origin
    if model:
        model.require_fits(table, must_agree)
        origin += (model.step(args.tool, settings or {}),)
    elif settings:
        origin += (Step(args.tool, settings),)
    with open_output(args, origin) as writer:
        writer.lost |= table.lost
        for key, array in convert(table.with_progress()):
            writer.write(key, array)
        require(len(writer) or not table.failed, f"{table.name}: no entry could be read")
    say_count(len(writer), table.failed)


def map_frames(
    args: Args,
    function: Callable[[Array], Array],
    model: StoredModel[Any] | None = None,
    settings: dict[str, Any] | None = None,
) -> None:
    """Apply a function to each matrix of a table, on the granted threads."""

    def convert_batch(batch: list[Entry]) -> list[Entry]:
        results = []
        for key, frames in batch:
            with error_context(f"{args.rspecifier}: key {key}"):
                require(frames.ndim == 2 and frames.size, f"expected frames, but its shape is {frames.shape}")
                results.append((key, function(frames)))
        return results

    def convert(entries: Iterable[Entry]) -> Iterator[Entry]:
        for results in ordered_map(
            convert_batch, batched(entries, _CELLS_PER_TASK, lambda entry: entry[1].size)
        ):
            yield from results

    convert_table(args, convert, model, settings)
