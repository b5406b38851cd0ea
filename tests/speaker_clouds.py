"""Vectors drawn around their speakers' centres."""

import numpy as np

from spkrec.backends.labelled import LabelledEmbeddings


def clouds(counts, size, noise=0.6, seed=0):
    """Labelled vectors, with `counts[c]` of speaker c, in shuffled order."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(len(counts)), counts))
    vectors = random.normal(size=(len(counts), size))[labels] + random.normal(0, noise, (len(labels), size))
    names = [f"s{label:05}" for label in labels]
    return LabelledEmbeddings.from_names(
        vectors, names, [f"{name}_{index:06}" for index, name in enumerate(names)]
    )
