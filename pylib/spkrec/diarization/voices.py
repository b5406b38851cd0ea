"""Finding the speakers of one recording, from the embeddings of its windows.

Average linkage makes more clusters than there are speakers. Then, the smallest first, a cluster is dissolved
into the others if it is too brief, has another's voice, or is two others speaking at once.
"""

from dataclasses import replace

import numpy as np

from spkrec.diarization.linkage import (
    average_linkage,
    by_first_appearance,
    cluster_sums,
    count_at,
    cut,
    directions,
)
from spkrec.diarization.settings import DiarizationSettings
from spkrec.numerics.arrays import Array, spans

_LINKAGE_COSINE = 0.33
# The centroid of t seconds is expected to have the cosine √(t / (t + this)) with its speaker's true voice.
_NOISE_SECONDS = 3.0
_ROUNDS = 2
# Stray windows add up in a long recording, so of t seconds a speaker needs this · √t, within these limits.
_LEAST_FACTOR, _LEAST_SECONDS = 0.1, (1.0, 6.0)
# Linkage is quadratic, so blocks of windows are clustered first, and then the blocks' speakers.
_BLOCK_WINDOWS = 1500


def mixture_weights(first: Array, second: Array, between: Array) -> tuple[Array, Array]:
    """Least-squares weights of two unit voices in a vector, from its cosine with each, and their own."""
    determinant = (1 - between**2).clip(1e-6)
    return (first - between * second) / determinant, (second - between * first) / determinant


def _redundancy(sums: Array, seconds: Array) -> Array:
    """For each cluster, its cosine with one other voice or a mixture of two, had they no noise."""
    centroids, reliability = directions(sums), np.sqrt(seconds / (seconds + _NOISE_SECONDS))
    cosines = centroids @ centroids.T
    np.fill_diagonal(cosines, -1)
    as_one: Array = (cosines / reliability).max(axis=1) / reliability
    if len(centroids) < 3:
        return as_one
    nearest = np.argpartition(-cosines, 1, axis=1)[:, :2]
    first, second = np.take_along_axis(cosines, nearest, axis=1).T
    first_weight, second_weight = mixture_weights(first, second, cosines[*nearest.T])
    explained = np.sqrt((first_weight * first + second_weight * second).clip(0))
    as_two = np.where(second_weight > 0, explained / reliability, 0)
    redundancy: Array = np.maximum(as_one, as_two)
    return redundancy


def _weakest(sums: Array, seconds: Array, least_seconds: float, settings: DiarizationSettings) -> int | None:
    """The cluster to dissolve next."""
    if len(seconds) <= settings.least:
        return None
    if seconds.min() < least_seconds:
        return int(seconds.argmin())
    redundancy = _redundancy(sums, seconds)
    if (is_redundant := redundancy > settings.merge_threshold).any():
        return int(np.where(is_redundant, seconds, np.inf).argmin())
    return int((seconds * (1 - redundancy)).argmin()) if len(seconds) > settings.most else None


def _cluster(means: Array, seconds: Array, least_seconds: float, settings: DiarizationSettings) -> Array:
    """Labels for items that are each the mean unit embedding of some seconds."""
    if len(means) <= settings.least:
        return np.arange(len(means))
    tree = average_linkage(means)
    # With spare clusters, a number that the user asks for is not made up of stray windows.
    labels = cut(tree, max(count_at(tree, _LINKAGE_COSINE), 3 * settings.least - 2))
    weighted = means * seconds[:, None]
    for _ in range(_ROUNDS):
        sums, totals = cluster_sums(weighted, labels), cluster_sums(seconds, labels)
        while (weakest := _weakest(sums, totals, least_seconds, settings)) is not None:
            members = labels == weakest
            sums, totals = np.delete(sums, weakest, axis=0), np.delete(totals, weakest)
            labels[labels > weakest] -= 1
            labels[members] = (means[members] @ directions(sums).T).argmax(axis=1)
            np.add.at(sums, labels[members], weighted[members])
            np.add.at(totals, labels[members], seconds[members])
        nearest = by_first_appearance((means @ directions(sums).T).argmax(axis=1))
        if nearest.max() + 1 >= settings.least:
            labels = nearest
    return labels


def label_windows(embeddings: Array, seconds: Array, settings: DiarizationSettings) -> Array:
    """A speaker, from 0, for each unit embedding (windows, size) that stands for so many seconds."""
    least_seconds = float(np.clip(_LEAST_FACTOR * np.sqrt(seconds.sum()), *_LEAST_SECONDS))
    if len(embeddings) <= _BLOCK_WINDOWS:
        return _cluster(embeddings, seconds, least_seconds, settings)
    uncapped = replace(settings, num_speakers=None, min_speakers=settings.least, max_speakers=None)
    labels = np.full(len(embeddings), -1)
    for block in spans(len(embeddings), _BLOCK_WINDOWS):
        own = _cluster(embeddings[block], seconds[block], _LEAST_SECONDS[0], uncapped)
        labels[block] = labels.max() + 1 + own
    totals = cluster_sums(seconds, labels)
    means = cluster_sums(embeddings * seconds[:, None], labels) / totals[:, None]
    merged: Array = _cluster(means, totals, least_seconds, settings)[labels]
    return merged
