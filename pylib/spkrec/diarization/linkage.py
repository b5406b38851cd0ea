"""Average linkage on cosines, by SciPy."""

import numpy as np

from spkrec.numerics.arrays import Array


def directions(vectors: Array) -> Array:
    """Rows of length 1. A row of zeros stays."""
    unit: Array = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-20)
    return unit


def average_linkage(vectors: Array) -> Array:
    """SciPy's tree over two rows or more, whose distance is 1 less their dot product."""
    from scipy.cluster.hierarchy import linkage

    count = len(vectors)
    distances = np.empty(count * (count - 1) // 2)
    filled = 0
    for first in range(0, count, 256):
        for offset, row in enumerate(1 - vectors[first : first + 256] @ vectors[first:].T):
            later = row[offset + 1 :]
            distances[filled : filled + len(later)] = later
            filled += len(later)
    tree: Array = linkage(distances.clip(0, out=distances), "average")
    return tree


def count_at(tree: Array, similarity: float) -> int:
    """The clusters that are left when no two have a mean cosine above `similarity`."""
    return 1 + int((1 - tree[:, 2] < similarity).sum())


def cut(tree: Array, count: int) -> Array:
    """Labels from 0 for exactly `count` clusters, or one for each row if there are fewer rows."""
    from scipy.cluster.hierarchy import fcluster

    # Ranks in place of distances, since merges at equal distances could not be cut apart.
    ranks = np.arange(len(tree), dtype=float)
    labels: Array = fcluster(tree, len(tree) - count + 0.5, "monocrit", monocrit=ranks) - 1
    return labels


def cluster_sums(values: Array, labels: Array) -> Array:
    """Row k is the sum of the rows labelled k."""
    sums = np.zeros((labels.max() + 1, *values.shape[1:]), values.dtype)
    np.add.at(sums, labels, values)
    return sums


def by_first_appearance(labels: Array) -> Array:
    """The same clusters, numbered from 0 as they first appear."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    renumbered: Array = np.argsort(np.argsort(firsts))[inverse]
    return renumbered
