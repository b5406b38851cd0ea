"""A grid search for LDRL's settings, on utterances held out of its training."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from spkrec.backends.back_end import BackEnd
from spkrec.backends.closed_set import places_among
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.ldrl.model import Ldrl
from spkrec.backends.ldrl.training import LdrlSettings, train_ldrl
from spkrec.evaluation.metrics import ranks_in_matrix
from spkrec.numerics.arrays import Array, spans
from spkrec.scoring.scores import Scoring

Changes = dict[str, Any]
Grid = dict[str, list[Any]]

# These do not enter training, so one model serves all their values.
_SCORING_ONLY = ("ridge", "anchors")


class Outcome(NamedTuple):
    errors: int
    tests: int
    log_rank: float  # the mean log of the right speaker's rank, which parts settings with equal errors
    changes: Changes


def _cells(grid: Grid) -> list[Changes]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def training_cells(grid: Grid) -> list[Changes]:
    """The combinations that each need a model of their own."""
    return _cells({name: values for name, values in grid.items() if name not in _SCORING_ONLY})


def _ranks(back_end: BackEnd, train: LabelledEmbeddings, held_out: LabelledEmbeddings) -> Array:
    scoring = Scoring(back_end, train)
    truth = places_among(train.speakers, held_out.speakers)[held_out.labels]
    return np.concatenate(
        [
            ranks_in_matrix(scoring.all_pairs(held_out.vectors[block]), truth[block])
            for block in spans(len(truth), scoring.tests_per_block)
        ]
    )


def try_cell(
    train: LabelledEmbeddings,
    held_out: LabelledEmbeddings,
    lookup: Mapping[str, Array],
    *,
    settings: LdrlSettings,
    cell: Changes,
    grid: Grid,
    top: int,
) -> Iterator[Outcome]:
    """Train one of the grid's `training_cells`. An error is a speaker ranked outside the `top`."""
    trained = train_ldrl(train, lookup, replace(settings, **cell))
    assert isinstance(trained.scorer, Ldrl)
    for more in _cells({name: grid[name] for name in _SCORING_ONLY if name in grid}):
        ranks = _ranks(replace(trained, scorer=replace(trained.scorer, **more)), train, held_out)
        yield Outcome(int((ranks >= top).sum()), len(ranks), float(np.log1p(ranks).mean()), cell | more)


def best_first(outcomes: list[Outcome]) -> list[Outcome]:
    """Full ties go to the smaller values, so that the order in which jobs ran does not matter."""
    return sorted(outcomes, key=lambda item: (item.errors, item.log_rank, sorted(item.changes.items())))
