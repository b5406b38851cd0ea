"""Trial lists and score files, as arrays: they run to millions of lines."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import count

import numpy as np

from spkrec.errors import SpkrecError, require
from spkrec.io.columns import Column, encoded, formatted, joined, read_columns
from spkrec.io.files import writing
from spkrec.io.lookalikes import lookalike_hint
from spkrec.numerics.arrays import Array, spans
from spkrec.scoring.trials import Trials

_LABELS = {"target": 1, "nontarget": 0, "1": 1, "0": 0}
_BYTES_PER_WRITE = 1 << 18


def read_trials(name: str) -> Trials:
    """Lines of `model test target|nontarget`, or VoxCeleb's `1|0 model test`."""
    models: dict[str, int] = defaultdict(count().__next__)
    tests: dict[str, int] = defaultdict(count().__next__)
    parts = []
    label_first = None
    for columns in read_columns(name, "model test target|nontarget"):
        if label_first is None:
            label_first = columns[0].word(0) in ("0", "1") and not columns[2].word(0).lower().endswith(
                "target"
            )
        model, test, label = (*columns[1:], columns[0]) if label_first else columns
        target = label.codes(lambda word: _LABELS.get(word.lower(), -1))
        for row in np.flatnonzero(target < 0)[:1]:
            raise SpkrecError(
                f"{label.place(row)}: the label '{label.word(row)}' is neither target nor nontarget"
            )
        parts.append((model.codes(models.__getitem__), test.codes(tests.__getitem__), target == 1))
    require(parts, f"{name}: there are no trials")
    trials = Trials(list(models), list(tests), *map(np.concatenate, zip(*parts, strict=True)))
    pairs = trials.pair_codes()
    pairs.sort()
    for code in pairs[1:][pairs[1:] == pairs[:-1]][:1]:
        raise SpkrecError(f"{name}: the trial `{_pair(trials, code)}` is listed twice")
    return trials


def _pair(trials: Trials, code: int) -> str:
    model, test = divmod(code, len(trials.tests))
    return f"{trials.models[model]} {trials.tests[test]}"


def _finite(scores: Column) -> Array:
    values = scores.numbers()
    for row in np.flatnonzero(~np.isfinite(values))[:1]:
        raise SpkrecError(f"{scores.place(row)}: the score '{scores.word(row)}' is not a finite number")
    return values


def read_scores(name: str, trials: Trials) -> Array:
    """One score per trial, from lines of `model test score` in any order. Other pairs are passed over."""
    models = defaultdict(lambda: -1, zip(trials.models, count()))
    tests = defaultdict(lambda: -1, zip(trials.tests, count()))
    codes, values = [np.array([-1], np.int32)], [np.zeros(1)]
    for model, test, score in read_columns(name, "model test score"):
        rows, columns = model.codes(models.__getitem__), test.codes(tests.__getitem__)
        known = (rows >= 0) & (columns >= 0)
        codes.append(replace(trials, model=rows, test=columns).pair_codes()[known])
        values.append(_finite(score)[known])
    scored, scores, wanted = np.concatenate(codes), np.concatenate(values), trials.pair_codes()
    if np.array_equal(scored[1:], wanted):
        return scores[1:]
    order = np.argsort(scored)
    scored, scores = scored[order], scores[order]
    for code in scored[1:][(np.diff(scored) == 0) & (np.diff(scores) != 0)][:1]:
        raise SpkrecError(f"{name}: `{_pair(trials, code)}` has two different scores")
    found = np.searchsorted(scored, wanted).clip(max=len(scored) - 1)
    if len(missing := np.flatnonzero(scored[found] != wanted)):
        raise SpkrecError(
            f"{name}: no score for the trial `{trials.name(missing[0])}` "
            f"({len(missing)} of {len(wanted)} trials have none)"
            + lookalike_hint(trials.name(missing[0]).split(), [*models, *tests])
        )
    return scores.take(found)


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
