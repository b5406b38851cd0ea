"""Seven speakers before and after LDRL, as in the paper's Figure 2."""

from collections.abc import Callable

import numpy as np

from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.transforms import unit_length
from spkrec.evaluation.intervals import Estimate, error_share
from spkrec.evaluation.plots import Plot, new_plot, rendered
from spkrec.numerics.arrays import Array, evenly_spaced, positions

_SPEAKERS = 7
_MOST_POINTS = 25  # of one speaker in one set


def _rows_by_speaker(data: LabelledEmbeddings, speakers: list[str]) -> list[Array]:
    own = [data.vectors[data.labels == data.speakers.index(name)] for name in speakers]
    return [rows[evenly_spaced(len(rows), _MOST_POINTS)] for rows in own]


def _scatter(title: str, speakers: list[str], train: list[Array], test: list[Array]) -> Plot:
    stacked = np.vstack(train)
    centre = stacked.mean(axis=0)
    plane = np.zeros((2, len(centre)))
    directions = np.linalg.svd(stacked - centre, full_matrices=False)[2][:2]
    plane[: len(directions)] = directions
    axes = new_plot(title, "first principal axis", "second principal axis")
    for index, name in enumerate(speakers):
        axes.plot(
            *plane @ (train[index] - centre).T, "o", color=f"C{index}", markersize=4, alpha=0.7, label=name
        )
        axes.plot(*plane @ (test[index] - centre).T, "x", color=f"C{index}", markersize=6)
    axes.set(xlim=(-1, 1.6), ylim=(-1, 1))
    axes.legend(loc="center right", fontsize=8, handletextpad=0)
    return rendered(axes)


def spread_within_speakers(
    train: LabelledEmbeddings, test: LabelledEmbeddings, view: Callable[[Array], Array]
) -> Estimate:
    """The tests' squared distance from their own speakers' means, in per cent of that from any speaker's."""
    means = train.with_vectors(unit_length(view(train.vectors))).means
    truth = positions(test.speakers, train.speakers)[test.labels]
    tests, truth = unit_length(view(test.vectors[truth >= 0])), truth[truth >= 0]
    own = np.square(tests - means[truth]).sum(axis=1)
    anyone = np.square(tests - means.mean(axis=0)).sum(axis=1) + means.var(axis=0).sum()
    return error_share(own, truth, anyone)


def before_and_after(
    train: LabelledEmbeddings, test: LabelledEmbeddings, encode: Callable[[Array], Array]
) -> dict[str, Plot]:
    """Speakers are taken evenly from the sorted names, so not for how they look."""
    tested = sorted(set(train.speakers).intersection(test.speakers))
    speakers = [tested[index] for index in evenly_spaced(len(tested), _SPEAKERS)]
    sets = [_rows_by_speaker(data, speakers) for data in (train, test)]
    views: dict[str, Callable[[Array], Array]] = {"Before LDRL": lambda rows: rows, "After LDRL": encode}
    return {
        title: _scatter(title, speakers, *([unit_length(view(rows)) for rows in own] for own in sets))
        for title, view in views.items()
    }
