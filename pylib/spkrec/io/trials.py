"""Trial lists and score files, as arrays: they run to millions of lines.

Toolkits order their columns differently, and a name can look like a label or a score. So a file is read in
each order that it allows, and the order is chosen at its end.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import count

import numpy as np

from spkrec.errors import SpkrecError, require
from spkrec.io.columns import Column, encoded, formatted, joined, read_columns
from spkrec.io.files import writing
from spkrec.io.lookalikes import lookalike_hint
from spkrec.log import say
from spkrec.numerics.arrays import Array, spans
from spkrec.scoring.trials import Trials

_TARGET_WORDS = ("target", "tgt", "true", "same", "genuine", "1", "1.0")
_NONTARGET_WORDS = (
    "nontarget",
    "non-target",
    "imp",
    "impostor",
    "imposter",
    "false",
    "different",
    "0",
    "0.0",
)
_LABELS = dict.fromkeys(_TARGET_WORDS, 1) | dict.fromkeys(_NONTARGET_WORDS, 0)
_SCORE_ORDERS = (
    "model test score",
    "score model test",
    "model test score label",
    "model test label score",
    "label model test score",
    "score label model test",
)
# One trial, scored twice in different blocks, can differ by float32's rounding.
_SAME_SCORE = 1e-5
_BYTES_PER_WRITE = 1 << 18


def _label(word: str) -> int:
    return _LABELS.get(word.lower(), -1)


def _not_a_label(column: Column, row: int) -> SpkrecError:
    return SpkrecError(f"{column.place(row)}: the label '{column.word(row)}' is neither target nor nontarget")


class _TrialColumn:
    """A column of a trial list, which may turn out to hold names or labels."""

    def __init__(self) -> None:
        self.code_of: dict[str, int] = defaultdict(count().__next__)
        self.blocks: list[Array] = []
        self.fault: SpkrecError | None = None  # why it does not hold labels
        self.label_count = 0  # in the blocks up to the fault's

    def add(self, column: Column) -> None:
        self.blocks.append(column.codes(self.code_of.__getitem__))
        if not self.fault:
            is_label = (self._labels() >= 0).take(self.blocks[-1])
            self.label_count += int(np.count_nonzero(is_label))
            self.fault = None if is_label.all() else _not_a_label(column, int(is_label.argmin()))

    def _labels(self) -> Array:
        return np.array([_label(word) for word in self.code_of])

    def targets(self) -> Array:
        is_target = self._labels() == 1
        return np.concatenate([is_target.take(block) for block in self.blocks])


def _label_column(name: str, columns: list[_TrialColumn]) -> _TrialColumn:
    """The last or the first; of four, the last or the third."""
    choices = [columns[-1], columns[0 if len(columns) == 3 else 2]]
    possible = [column for column in choices if not column.fault]
    if not possible:
        raise SpkrecError(max(choices, key=lambda column: column.label_count).fault)
    worded = [column for column in possible if any(word[0].isalpha() for word in column.code_of)]
    varied = [column for column in possible if len(column.code_of) > 1]
    chosen = worded or varied or possible
    require(
        worded or len(chosen) == 1,
        f"{name}: two columns hold only 0 and 1; write the labels last, as target and nontarget",
    )
    return chosen[0]


def _read_trials(name: str) -> tuple[Trials, Array]:
    """The trials, and the rows that repeat an earlier one."""
    columns: list[_TrialColumn] = []
    for block in read_columns(name, "model test target|nontarget", (3, 2, 4)):
        columns = columns or [_TrialColumn() for _ in block]
        for column, words in zip(columns, block, strict=True):
            column.add(words)
    require(columns, f"{name}: there are no trials")
    label = _label_column(name, columns) if len(columns) > 2 else None
    model, test, *_ = (column for column in columns if column is not label)
    rows, tests = np.concatenate(model.blocks), np.concatenate(test.blocks)
    target = label.targets() if label else np.zeros(len(rows), bool)
    trials = Trials(list(model.code_of), list(test.code_of), rows, tests, target, label is not None)
    return trials, _repeats(name, trials)


def _repeats(name: str, trials: Trials) -> Array:
    pairs = trials.pair_codes()
    pairs.sort()
    if not len(places := np.flatnonzero(pairs[1:] == pairs[:-1])):
        return places
    order = np.argsort(trials.pair_codes(), kind="stable")
    earlier, later = order[places], order[places + 1]
    for row in later[trials.target[earlier] != trials.target[later]][:1]:
        raise SpkrecError(f"{name}: the trial `{trials.name(row)}` is listed twice, as target and nontarget")
    return later


def read_trials(name: str) -> Trials:
    """A trial for each line of `model test label`, `label model test` or `model test`."""
    return _read_trials(name)[0]


def read_distinct_trials(name: str) -> Trials:
    trials, repeats = _read_trials(name)
    if not len(repeats):
        return trials
    example = trials.name(repeats[0])
    say(f"{name}: {len(repeats)} lines repeat a trial, such as `{example}`; each trial counts once")
    return trials[np.delete(np.arange(len(trials)), repeats)]


def read_labelled_trials(name: str) -> Trials:
    """For measuring and calibrating."""
    trials = read_distinct_trials(name)
    require(trials.labelled, f"{name}: the trials have no labels; write `model test target|nontarget`")
    return trials


class _ScoreReading:
    """The scores of some trials' pairs, if a file's columns are in one order."""

    def __init__(self, order: str, trials: Trials) -> None:
        self._order, self._trials = order.split(), trials
        self._models = defaultdict(lambda: -1, zip(trials.models, count()))
        self._tests = defaultdict(lambda: -1, zip(trials.tests, count()))
        # A first pair that no trial has, so that there is always one to compare with.
        self._pairs, self._scores = [np.array([-1], np.int32)], [np.zeros(1)]
        self._targets = [np.zeros(1, bool)]
        self.fault: SpkrecError | None = None
        self.good_cells = 0  # scores and labels, up to the fault

    def add(self, block: list[Column]) -> None:
        columns = dict(zip(self._order, block, strict=True))
        scores = columns["score"].numbers()
        labels = columns["label"].codes(_label) if "label" in columns else np.zeros(len(scores), np.int8)
        is_score, is_label = np.isfinite(scores), labels >= 0
        self.good_cells += int(np.count_nonzero(is_score) + np.count_nonzero(is_label))
        if not is_score.all():
            place, word = columns["score"].place(row := int(is_score.argmin())), columns["score"].word(row)
            advice = "; write it with a decimal point and no commas" if "," in word else ""
            self.fault = SpkrecError(f"{place}: the score '{word}' is not a finite number{advice}")
        elif not is_label.all():
            self.fault = _not_a_label(columns["label"], int(is_label.argmin()))
        else:
            model = columns["model"].codes(self._models.__getitem__)
            test = columns["test"].codes(self._tests.__getitem__)
            known = (model >= 0) & (test >= 0)
            self._pairs.append(replace(self._trials, model=model, test=test).pair_codes()[known])
            self._scores.append(scores[known])
            self._targets.append(labels[known] == 1)

    def known_lines(self) -> int:
        return sum(map(len, self._pairs))

    def _rows(self, name: str, scores: Array) -> Array | slice:
        """Where each trial's line is."""
        trials, pairs = self._trials, np.concatenate(self._pairs)
        wanted = trials.pair_codes()
        if np.array_equal(pairs[1:], wanted):
            return slice(1, None)
        order = np.argsort(pairs)
        pairs = pairs[order]
        twice = np.flatnonzero(np.diff(pairs) == 0)
        agree = np.isclose(scores[order[twice]], scores[order[twice + 1]], _SAME_SCORE, _SAME_SCORE)
        for code in pairs[twice[~agree]][:1]:
            model, test = divmod(code, len(trials.tests))
            raise SpkrecError(
                f"{name}: `{trials.models[model]} {trials.tests[test]}` has two different scores"
            )
        found = np.searchsorted(pairs, wanted).clip(max=len(pairs) - 1)
        if len(missing := np.flatnonzero(pairs[found] != wanted)):
            raise SpkrecError(
                f"{name}: no score for the trial `{trials.name(missing[0])}` "
                f"({len(missing)} of {len(wanted)} trials have none)"
                + lookalike_hint(trials.name(missing[0]).split(), [*self._models, *self._tests])
            )
        return order.take(found)

    def finish(self, name: str) -> tuple[int, Array]:
        """How many trials the file labels otherwise than the list does, and each trial's score."""
        scores = np.concatenate(self._scores)
        rows = self._rows(name, scores)
        if "label" not in self._order or not self._trials.labelled:
            return 0, scores[rows]
        return int(np.count_nonzero(np.concatenate(self._targets)[rows] != self._trials.target)), scores[rows]


def _likely_orders(block: list[Column]) -> list[str]:
    """Those that the first line allows; all of its length if none, so that the nearest names the fault."""
    line = [column._replace(starts=column.starts[:1], lengths=column.lengths[:1]) for column in block]
    orders = [order for order in _SCORE_ORDERS if len(order.split()) == len(block)]
    is_number = [np.isfinite(column.numbers()[0]) for column in line]
    return [order for order in orders if is_number[order.split().index("score")]] or orders


def read_scores(name: str, trials: Trials) -> Array:
    """One score per trial, from lines in any order, with or without labels. Other pairs are passed over."""
    readings: list[_ScoreReading] = []
    for block in read_columns(name, "model test score", (3, 4)):
        readings = readings or [_ScoreReading(order, trials) for order in _likely_orders(block)]
        for reading in readings:
            reading.add(block)
        nearest = max(readings, key=lambda reading: reading.good_cells)
        if not (readings := [reading for reading in readings if not reading.fault]):
            raise SpkrecError(nearest.fault)
    readings = readings or [_ScoreReading(_SCORE_ORDERS[0], trials)]
    most = max(reading.known_lines() for reading in readings)
    results = [reading.finish(name) for reading in readings if reading.known_lines() == most]
    relabelled, scores = min(results, key=lambda result: result[0])
    require(
        all(np.array_equal(other, scores) for wrong, other in results if wrong == relabelled),
        f"{name}: more than one column could be the scores; write `model test score`",
    )
    if relabelled:
        say(f"warning: {name} labels {relabelled} trials otherwise than the list, whose labels count")
    return scores


def _write_lines(name: str, trials: Trials, last_column: Callable[[slice], Array]) -> None:
    models, tests = encoded(trials.models, " "), encoded(trials.tests, " ")
    with writing(name) as stream:
        for rows in spans(len(trials), 1 + _BYTES_PER_WRITE // (models.itemsize + tests.itemsize)):
            stream.write(
                joined([models.take(trials.model[rows]), tests.take(trials.test[rows]), last_column(rows)])
            )


def write_trials(name: str, trials: Trials) -> None:
    labels = encoded(["nontarget", "target"], "\n")
    _write_lines(name, trials, lambda rows: labels.take(trials.target[rows]))


def write_scores(name: str, trials: Trials, scores: Array) -> None:
    _write_lines(name, trials, lambda rows: formatted(scores[rows]))
