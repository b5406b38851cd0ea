"""From embedded windows to turns: an HMM over tenths of a second, and a second speaker in overlaps."""

from collections.abc import Iterator

import numpy as np

from spkrec.diarization.linkage import cluster_sums, directions
from spkrec.diarization.settings import DiarizationSettings
from spkrec.diarization.turns import Turn
from spkrec.diarization.voices import label_windows, mixture_weights
from spkrec.diarization.windows import joined, own_seconds, runs
from spkrec.numerics.arrays import Array

_STEP_SECONDS = 0.1
# What a change of speaker costs, in cosines summed over steps.
_CHANGE_COST = 1.0
# Shorter windows say too little to found a speaker, and are only given to one.
_RELIABLE_SECONDS = 0.5
# A second voice is heard where its weight is this share of the first's, for so many steps.
_OVERLAP_SHARE, _OVERLAP_STEPS = 0.5, 4
_LONGEST_PAUSE_IN_TURN = 0.6
# Stray windows gather into clusters too, but a speaker holds the floor for this long at least once.
_LEAST_RUN_SECONDS = 1.1
_TOUCHING = 0.005


def viterbi(scores: Array, change_cost: float) -> Array:
    """The path through (steps, speakers) with the highest sum, less a cost for each change."""
    path: Array = scores.argmax(axis=1)
    if (path == path[0]).all():
        return path
    totals = scores.astype(np.float64)
    for step in range(1, len(totals)):
        before = totals[step - 1]
        totals[step] += np.maximum(before, before.max() - change_cost)
    leaders = totals.argmax(axis=1)
    speaker = leaders[-1]
    for step in reversed(range(len(totals))):
        if totals[step, speaker] < totals[step, leaders[step]] - change_cost:
            speaker = leaders[step]
        path[step] = speaker
    return path


def _step_cosines(windows: Array, cosines: Array, edges: Array) -> Array:
    """(steps, speakers): a mean over the windows that cover each step, in which their centres count most."""
    centres = (edges[:-1] + edges[1:]) / 2
    sums, weights = np.zeros((len(centres), cosines.shape[1])), np.full((len(centres), 1), 1e-9)
    for (start, end), (first, last), row in zip(windows, centres.searchsorted(windows), cosines, strict=True):
        taper = np.sin(np.pi * (centres[first:last, None] - start) / (end - start)) ** 2 + 1e-4
        sums[first:last] += taper * row
        weights[first:last] += taper
    means: Array = sums / weights
    return means


def _second_speakers(cosines: Array, path: Array, between: Array) -> Array:
    """For each step, who is heard beside the path's speaker, or −1."""
    steps = np.arange(len(path))
    own_weights, weights = mixture_weights(cosines[steps, path, None], cosines, between[path])
    weights[steps, path] = -np.inf
    second = weights.argmax(axis=1)
    is_heard = weights[steps, second] > _OVERLAP_SHARE * np.abs(own_weights[steps, second])
    return np.where(is_heard, second, -1)


def _spans(labels: Array, edges: Array, least_steps: int) -> Iterator[tuple[float, float, int]]:
    for speaker in set(labels.tolist()) - {-1}:
        for first, end in runs(labels == speaker):
            if end - first >= least_steps:
                yield edges[first], edges[end], speaker


def _resegment(
    windows: Array, cosines: Array, between: Array, anchors: Array, overlap: bool
) -> Iterator[tuple[float, float, int]]:
    """Each speaker's spans. The centre of a speaker's anchor window is theirs, so that nobody vanishes."""
    regions = joined(windows, _TOUCHING)
    firsts = windows[:, 0].searchsorted(regions[:, 0])
    for (start, end), first, last in zip(regions, firsts, [*firsts[1:], len(windows)], strict=True):
        edges = np.linspace(start, end, 1 + max(1, round((end - start) / _STEP_SECONDS)))
        steps = _step_cosines(windows[first:last], cosines[first:last], edges)
        path = viterbi(steps, _CHANGE_COST)
        for speaker in np.flatnonzero((first <= anchors) & (anchors < last)):
            if speaker not in path:
                middle = windows[anchors[speaker]].mean()
                path[np.abs(edges[:-1] + _STEP_SECONDS / 2 - middle) < 2 * _STEP_SECONDS] = speaker
        yield from _spans(path, edges, 1)
        if overlap and len(between) > 1:
            yield from _spans(_second_speakers(steps, path, between), edges, _OVERLAP_STEPS)


def _longest_runs(seconds: Array, labels: Array) -> Array:
    """Each speaker's longest run of consecutive windows, in seconds."""
    firsts = np.flatnonzero(np.diff(labels, prepend=-1))
    longest = np.zeros(labels.max() + 1)
    np.maximum.at(longest, labels[firsts], np.add.reduceat(seconds, firsts))
    return longest


def _voices(windows: Array, embeddings: Array, settings: DiarizationSettings) -> tuple[Array, Array]:
    """Each speaker's centroid, and the index of their most typical window."""
    chosen = np.flatnonzero(windows[:, 1] - windows[:, 0] >= _RELIABLE_SECONDS)
    if len(chosen) < settings.least:
        chosen = np.arange(len(windows))
    embeddings, seconds = embeddings[chosen], own_seconds(windows)[chosen].astype(np.float32)
    labels = label_windows(embeddings, seconds, settings)
    centroids = directions(cluster_sums(embeddings * seconds[:, None], labels))
    typicality = np.vecdot(embeddings, centroids[labels])
    anchors = [np.where(labels == speaker, typicality, -2).argmax() for speaker in range(len(centroids))]
    longest = _longest_runs(seconds, labels)
    kept = np.argsort(-longest)[: max(settings.least, (longest >= _LEAST_RUN_SECONDS).sum())]
    return centroids[kept], chosen[anchors][kept]


def find_turns(windows: Array, embeddings: Array, settings: DiarizationSettings) -> list[Turn]:
    """Turns in order of time, by speaker1, speaker2 and so on as they first speak.

    `windows` holds (start, end) in seconds, in order of time, and `embeddings` a row for each.
    """
    if not len(windows):
        return []
    embeddings = directions(embeddings.astype(np.float32))
    centroids, anchors = _voices(windows, embeddings, settings)
    cosines, between = embeddings @ centroids.T, centroids @ centroids.T
    spans: dict[int, list[tuple[float, float]]] = {}
    for start, end, speaker in sorted(_resegment(windows, cosines, between, anchors, settings.overlap)):
        spans.setdefault(speaker, []).append((start, end))
    turns = [
        Turn(start, end, f"speaker{number}")
        for number, own in enumerate(spans.values(), 1)
        for start, end in joined(np.array(own), _LONGEST_PAUSE_IN_TURN).round(2).tolist()
    ]
    return sorted(turns)
