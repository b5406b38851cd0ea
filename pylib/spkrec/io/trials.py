"""Trial lists and score files, as arrays: they run to millions of lines."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count

import numpy as np

from spkrec.arrays import Array, spans
from spkrec.errors import SpkrecError, require
from spkrec.io.files import writing
from spkrec.io.text import read_chunks
from spkrec.scoring.trials import Trials

_LABELS = {"target": 1, "nontarget": 0, "1": 1, "0": 0}
_LINES_PER_WRITE = 1 << 16


def _columns(name: str, layout: str) -> Iterator[tuple[list[list[str]], Callable[[int], str]]]:
    """Chunks of a three-column file, each with a function from a row's index to its `file:line`."""
    for first, lines in read_chunks(name):
        # One split of the whole chunk is much faster than one per line; a mark keeps the lines' ends.
        words = " \0 ".join(filter(str.strip, lines)).split()
        place = partial(_place, name, first, lines)
        if words and (
            len(words) % 4 != 3 or not words.count("\0") == words[3::4].count("\0") == len(words) // 4
        ):
            row, line = next(row for row in enumerate(filter(str.strip, lines)) if len(row[1].split()) != 3)
            raise SpkrecError(
                f"{place(row)}: expected `{layout}`, separated by spaces or tabs, but found {line[:80]!r}"
            )
        if words:
            yield [words[column::4] for column in range(3)], place


def _place(name: str, first: int, lines: list[str], row: int) -> str:
    return f"{name}:{[number for number, line in enumerate(lines, first) if line.strip()][row]}"


def _indices(index_of: Callable[[str], int], names: Sequence[str]) -> Array:
    return np.fromiter(map(index_of, names), np.int32, len(names))


def read_trials(name: str) -> Trials:
    """Lines of `model test target|nontarget`, or VoxCeleb's `1|0 model test`."""
    models: dict[str, int] = defaultdict(count().__next__)
    tests: dict[str, int] = defaultdict(count().__next__)
    parts = []
    label_first = None
    for columns, place in _columns(name, "model test target|nontarget"):
        if label_first is None:
            label_first = columns[0][0] in ("0", "1") and not columns[2][0].lower().endswith("target")
        model, test, label = (*columns[1:], columns[0]) if label_first else columns
        meaning = {word: _LABELS.get(word.lower(), -1) for word in set(label)}
        target = _indices(meaning.__getitem__, label)
        for row in np.flatnonzero(target < 0)[:1]:
            raise SpkrecError(f"{place(row)}: the label '{label[row]}' is neither target nor nontarget")
        parts.append((_indices(models.__getitem__, model), _indices(tests.__getitem__, test), target == 1))
    require(parts, f"{name}: there are no trials")
    trials = Trials(list(models), list(tests), *map(np.concatenate, zip(*parts, strict=True)))
    pairs = trials.pair_codes()
    order = np.argsort(pairs)
    for row in order[1:][np.diff(pairs[order]) == 0][:1]:
        raise SpkrecError(f"{name}: the trial `{trials.name(row)}` is listed twice")
    return trials


def _numbers(words: list[str], place: Callable[[int], str]) -> Array:
    parsed: list[float] = []
    try:
        parsed.extend(map(float, words))
    except ValueError:
        parsed.append(np.nan)
    values = np.array(parsed)
    for row in np.flatnonzero(~np.isfinite(values))[:1]:
        raise SpkrecError(f"{place(row)}: the score '{words[row]}' is not a finite number")
    return values


def read_scores(name: str, trials: Trials) -> Array:
    """One score per trial, from lines of `model test score` in any order. Other pairs are passed over."""
    models = defaultdict(lambda: -1, zip(trials.models, count()))
    tests = defaultdict(lambda: -1, zip(trials.tests, count()))
    codes, values = [np.array([-1])], [np.zeros(1)]
    for (model, test, score), place in _columns(name, "model test score"):
        rows, columns = _indices(models.__getitem__, model), _indices(tests.__getitem__, test)
        known = (rows >= 0) & (columns >= 0)
        codes.append((rows.astype(np.int64) * len(trials.tests) + columns)[known])
        values.append(_numbers(score, place)[known])
    scored, scores, wanted = np.concatenate(codes), np.concatenate(values), trials.pair_codes()
    if np.array_equal(scored[1:], wanted):
        return scores[1:]
    order = np.argsort(scored)
    scored, scores = scored[order], scores[order]
    for code in scored[1:][(np.diff(scored) == 0) & (np.diff(scores) != 0)][:1]:
        row, column = divmod(code, len(trials.tests))
        raise SpkrecError(f"{name}: `{trials.models[row]} {trials.tests[column]}` has two different scores")
    found = np.searchsorted(scored, wanted).clip(max=len(scored) - 1)
    if len(missing := np.flatnonzero(scored[found] != wanted)):
        raise SpkrecError(
            f"{name}: no score for the trial `{trials.name(missing[0])}` "
            f"({len(missing)} of {len(wanted)} trials have none)"
        )
    return scores.take(found)


def _write_lines(name: str, trials: Trials, pattern: str, last_column: Array) -> None:
    models, tests = np.array(trials.models, object), np.array(trials.tests, object)
    with writing(name) as stream:
        for rows in spans(len(last_column), _LINES_PER_WRITE):
            cells = np.column_stack([models[trials.model[rows]], tests[trials.test[rows]], last_column[rows]])
            stream.write((pattern * len(cells) % tuple(cells.ravel())).encode())


def write_trials(name: str, trials: Trials) -> None:
    labels = np.array(["nontarget", "target"], object)
    _write_lines(name, trials, "%s %s %s\n", labels[trials.target.astype(np.int8)])


def write_scores(name: str, trials: Trials, scores: Array) -> None:
    _write_lines(name, trials, "%s %s %.8g\n", scores)
