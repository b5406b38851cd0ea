"""What LDRL's tools share: the lookup table, the encoder, and the lines of a search."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from spkrec.arrays import Array
from spkrec.errors import SpkrecError, blaming, require
from spkrec.io.tables import Table
from spkrec.io.text import read_lines
from spkrec.io.vectors import read_vectors
from spkrec.models.labelled import Labelled
from spkrec.models.ldrl import Ldrl
from spkrec.models.ldrl_training import LdrlSettings, entries_of
from spkrec.scoring.ldrl_search import Outcome, best_first
from spkrec.tools.common.options import CONVERTERS, Parser, number
from spkrec.tools.common.scoring_tools import add_lost, load_back_end

_KINDS = {item.name: item.type for item in fields(LdrlSettings)}


def add_training(parser: Parser) -> None:
    parser.operand("rspecifier", "table of vectors")
    parser.operand("lookup", "table with a vector for each speaker, as from make-lookup-table")
    parser.operand("utt2spk", "the utterances to train on, with their speakers")
    parser.settings(LdrlSettings)
    add_lost(parser)


def read_lookup(rspecifier: str, data: Labelled) -> dict[str, Array]:
    table = Table(rspecifier)
    lookup = dict(zip(*read_vectors(table), strict=True))
    with blaming(table.name):
        entries_of(lookup, data.speakers)
    return lookup


def load_encoder(name: str) -> Callable[[Array], Array]:
    back_end = load_back_end(name)
    if not isinstance(model := back_end.scorer, Ldrl):
        raise SpkrecError(f"{name}: not an LDRL model; make one with train-ldrl")
    return lambda vectors: model.encode(back_end.transform.apply(vectors))


def parse_values(word: str) -> tuple[str, list[Any]]:
    """A setting's name and values, from `NAME=VALUE,VALUE...`."""
    name, _, texts = word.partition("=")
    name = name.lower().replace("-", "_")
    with blaming(f"'{word}'"):
        require(name in _KINDS and texts, "write NAME=VALUE,VALUE... with the name of one of LDRL's settings")
        require(name != "transform", "the transform cannot be searched")
        try:
            values = list(dict.fromkeys(map(CONVERTERS[_KINDS[name]][0], texts.split(","))))
        except ValueError:
            raise SpkrecError(
                f"expected values like {getattr(LdrlSettings, name)}, parted by commas"
            ) from None
        for value in values:
            replace(LdrlSettings(), **{name: value})
    return name, values


def changes_text(outcome: Outcome) -> str:
    return " ".join(f"{name.replace('_', '-')}={value}".lower() for name, value in outcome.changes.items())


def outcome_line(outcome: Outcome) -> str:
    return f"{outcome.errors} {outcome.tests} {outcome.log_rank:.6f} {changes_text(outcome)}"


def read_outcomes(name: str) -> list[Outcome]:
    """The lines of search-ldrl, best first."""
    outcomes = []
    for line_number, line in read_lines(name):
        with blaming(f"{name}:{line_number}"):
            try:
                errors, tests, log_rank, *words = line.split()
                changes = {setting: value for setting, (value,) in map(parse_values, words)}
                outcomes.append(Outcome(int(errors), int(tests), number(log_rank), changes))
            except ValueError:
                raise SpkrecError("not a line from search-ldrl") from None
    require(outcomes, f"{name}: the search is empty")
    return best_first(outcomes)
