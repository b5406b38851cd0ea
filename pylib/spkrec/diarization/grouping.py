"""Grouping whole recordings by voice: average linkage, cut where the silhouette is highest.

No one threshold would do: a shared channel lifts every cosine, and a change of day lowers a speaker's own.
"""

import numpy as np

from spkrec.diarization.linkage import (
    average_linkage,
    by_first_appearance,
    cluster_sums,
    count_at,
    cut,
    directions,
)
from spkrec.diarization.settings import GroupingSettings
from spkrec.errors import require
from spkrec.numerics.arrays import Array, evenly_spaced

# SciPy holds every pair's distance twice: 1.8 GB for this many.
MOST_RECORDINGS = 15_000
_CUTS = np.arange(0.25, 0.65, 0.01)
# A group that stands alone is taken to have this cosine with other voices.
_OTHER_COSINE = 0.25
# Where few voices recur, no cut has this silhouette, and the recordings cannot say where to cut.
_LEAST_SILHOUETTE, _USUAL_CUT = 0.12, 0.45
_SILHOUETTE_ROWS = 2000


def require_groupable(count: int, settings: GroupingSettings) -> None:
    require(count <= MOST_RECORDINGS, f"{count} recordings are too many: the most is {MOST_RECORDINGS}")
    require(count >= settings.least, f"{count} recordings cannot be of {settings.least} speakers")


def silhouette(embeddings: Array, labels: Array) -> float:
    """Rousseeuw's mean of (b − a) / max(a, b), with cosine distances a to a row's group and b to the next."""
    sizes, sums = np.bincount(labels), cluster_sums(embeddings, labels)
    sample = evenly_spaced(len(labels), _SILHOUETTE_ROWS)
    rows, own = np.arange(len(sample)), labels[sample]
    totals = embeddings[sample] @ sums.T
    within = (totals[rows, own] - 1) / (sizes[own] - 1).clip(1)
    totals[rows, own] = -np.inf
    between = (totals / sizes.astype(totals.dtype)).max(axis=1) if len(sizes) > 1 else _OTHER_COSINE
    widths = (within - between) / (1 - np.minimum(within, between)).clip(1e-6)
    return float(np.mean(widths * (sizes[own] > 1)))


def group_by_voice(embeddings: Array, settings: GroupingSettings) -> list[str]:
    """For each row, speaker1, speaker2 and so on, as they first appear."""
    require_groupable(len(embeddings), settings)
    if len(embeddings) == 1:
        return ["speaker1"]
    embeddings = directions(embeddings.astype(np.float32))
    tree = average_linkage(embeddings)

    def count_for(cosine: float) -> int:
        return min(max(count_at(tree, cosine), settings.least), settings.most)

    if settings.min_cosine is not None:
        count = count_for(settings.min_cosine)
    else:
        counts = sorted(set(map(count_for, _CUTS)))
        widths = [silhouette(embeddings, cut(tree, count)) for count in counts]
        count = counts[np.argmax(widths)] if max(widths) > _LEAST_SILHOUETTE else count_for(_USUAL_CUT)
    return [f"speaker{label + 1}" for label in by_first_appearance(cut(tree, count))]
