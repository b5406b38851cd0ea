"""Who speaks in the tests of a list that pairs utterances, as VoxCeleb's do, when no utt2spk says."""

import re
from collections.abc import Iterator

import numpy as np

from spkrec.evaluation.measurements import speaker_indices
from spkrec.numerics.arrays import Array, evenly_spaced, positions
from spkrec.scoring.trials import Trials

# A key's first one, two or three parts, as in `id10270/x6uYqmx31kE/00001.wav` or `id10270-x6uYqmx31kE-00001`.
_PREFIXES = [rf"(?:{mark}?[^{mark}]*){{{parts}}}" for parts in (1, 2, 3) for mark in "/-_"]
_CHECKED_TRIALS = 2000
# Published lists have a few wrong labels.
_LEAST_AGREEMENT = 0.99


def _linked(count: int, one: Array, other: Array) -> Array:
    """Each node's connected component, named by its first node. SciPy's graphs take longer to import."""
    group = np.arange(count)
    while (group[one] != group[other]).any():
        ends = np.array([group[one], group[other]])
        np.minimum.at(group, ends.max(axis=0), ends.min(axis=0))
        while (group[group] != group).any():
            group = group[group]
    return group


def _groupings(trials: Trials) -> Iterator[Array]:
    """Guesses at a speaker for each model and then each test, from the most telling to the safest."""
    names = [*trials.models, *trials.tests]
    for prefix in map(re.compile, _PREFIXES):
        yield speaker_indices([match[0] if (match := prefix.match(name)) else name for name in names])
    model, test = trials.model[trials.target], len(trials.models) + trials.test[trials.target]
    as_model = positions(trials.tests, trials.models)
    shared = np.flatnonzero(as_model >= 0)
    yield _linked(
        len(names), np.append(model, as_model[shared]), np.append(test, len(trials.models) + shared)
    )
    yield _linked(len(names), model, test)


def infer_test_speakers(trials: Trials) -> Array:
    """An index for each test: by its key's start if that explains the labels, else by chains of targets."""
    sides = (np.flatnonzero(side) for side in (trials.target, ~trials.target))
    samples = [trials[rows[evenly_spaced(len(rows), _CHECKED_TRIALS)]] for rows in sides if len(rows)]
    for groups in _groupings(trials):
        of_model, of_test = np.split(groups, [len(trials.models)])
        agreements = (
            np.mean((of_model[part.model] == of_test[part.test]) == part.target) for part in samples
        )
        if min(agreements) >= _LEAST_AGREEMENT:
            break
    return speaker_indices(of_test)
