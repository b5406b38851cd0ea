"""A caller's arrays and labels, checked and in the form that the trainers take."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.errors import SpkrecError, error_context, require
from spkrec.numerics.arrays import LARGEST_VALUE, TOO_LARGE, Array, Entry

Utterances = Iterable[ArrayLike]
Speakers = Iterable[str] | Iterable[int]


def as_matrix(values: ArrayLike, name: str, rows: str, dimension: int | None = None) -> Array:
    """Finite floats, (rows, dimensions). An array of float32 or float64 is not copied."""
    with error_context(name):
        try:
            matrix = np.asarray(values)
        except ValueError:
            raise SpkrecError("its rows differ in length") from None
        require(matrix.dtype.kind in "fiu", f"expected an array of numbers, not {type(values).__name__}")
        require(matrix.ndim == 2 and matrix.size, f"its shape is {matrix.shape}, not ({rows}, dimensions)")
        found = matrix.shape[1]
        require(dimension in (None, found), f"it has {found} dimensions, where {dimension} are expected")
        if matrix.dtype != np.float64:
            matrix = matrix.astype(np.float32, copy=False)
        peak = max(matrix.max(), -matrix.min())
        require(np.isfinite(peak), "it holds NaN or infinity")
        require(peak <= LARGEST_VALUE, TOO_LARGE)
    return matrix


def as_entries(frames: Utterances, dimension: int | None = None) -> list[Entry]:
    """Each utterance's frames, keyed by its place."""
    wanted = "frames: give a list with an array (frames, dimensions) for each utterance"
    require(getattr(frames, "ndim", 0) != 2, f"{wanted}; for one utterance, that is [frames]")
    require(isinstance(frames, Iterable) and not isinstance(frames, str), wanted)
    entries = []
    for index, utterance in enumerate(frames):
        matrix = as_matrix(utterance, f"frames[{index}]", "frames", dimension)
        dimension = matrix.shape[1]
        entries.append((str(index), matrix))
    require(entries, f"{wanted}; this one is empty")
    return entries


def with_speakers(vectors: Array, speakers: Speakers, name: str) -> tuple[LabelledEmbeddings, Array]:
    """Also gives the speakers' places in the caller's sorted order, since files sort numbers as text."""
    wanted = f"{name}: give a list with each vector's speaker, all strings or all whole numbers"
    require(isinstance(speakers, Iterable) and not isinstance(speakers, str), wanted)
    labels = list(speakers)
    require(len(labels) == len(vectors), f"{name}: it has {len(labels)} labels for {len(vectors)} vectors")
    are_names = all(isinstance(label, str) for label in labels)
    require(are_names or all(isinstance(label, int | np.integer) for label in labels), wanted)
    data = LabelledEmbeddings.from_names(vectors, [str(label) for label in labels])
    order = np.arange(len(data.speakers)) if are_names else np.argsort(list(map(int, data.speakers)))
    return data, order
