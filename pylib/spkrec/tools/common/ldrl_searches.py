"""A search for LDRL's settings as text: the words of its grid, and the lines of its outcomes."""

from dataclasses import fields, replace
from typing import Any

from spkrec.backends.ldrl.training import LdrlSettings
from spkrec.errors import SpkrecError, error_context, require
from spkrec.evaluation.ldrl_search import Outcome, best_first
from spkrec.io.text import read_lines
from spkrec.tools.common.options import CONVERTERS, number

_KINDS = {item.name: item.type for item in fields(LdrlSettings)}


def parse_values(word: str) -> tuple[str, list[Any]]:
    """A setting's name and values, from `NAME=VALUE,VALUE...`."""
    name, _, texts = word.partition("=")
    name = name.lower().replace("-", "_")
    with error_context(f"'{word}'"):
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
        with error_context(f"{name}:{line_number}"):
            try:
                errors, tests, log_rank, *words = line.split()
                changes = {setting: value for setting, (value,) in map(parse_values, words)}
                outcomes.append(Outcome(int(errors), int(tests), number(log_rank), changes))
            except ValueError:
                raise SpkrecError("not a line from search-ldrl") from None
    require(outcomes, f"{name}: the search is empty")
    return best_first(outcomes)
