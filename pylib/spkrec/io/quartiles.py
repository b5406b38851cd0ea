"""Kaldi's byte codes for speech features: each column's are spread between four of its quantiles.

Codes 0, 64, 192 and 255 stand for a column's least value, its lower and upper quartiles and its greatest,
and the codes between are evenly spaced. These arrays have a row for each column of the matrix.
"""

import numpy as np

from spkrec.numerics.arrays import Array, short_rows, spans

_CODES = np.array([0, 64, 192, 255])
_STEPS = np.diff(_CODES).astype(np.float32)
# What each of the four knots contributes to the value of each code: (4, 256).
_SHARES = np.array([np.interp(range(256), _CODES, knot) for knot in np.eye(4)], np.float32)
_COLUMNS_PER_TABLE = 256
_TABLE_STARTS = 256 * np.arange(_COLUMNS_PER_TABLE, dtype=np.uint16)


def quantiles(columns: Array) -> Array:
    """(columns, 4). With under five rows they are the values themselves, the greatest repeated."""
    count = columns.shape[1]
    ranks = [0, count // 4, 3 * (count // 4), count - 1] if count > 4 else [0, 1, 2, 3]
    return np.sort(columns).take(ranks, axis=1, mode="clip")


def rising(levels: Array) -> Array:
    """Knots as 16-bit levels, moved apart where two are equal."""
    order = np.arange(4)
    apart: Array = np.maximum.accumulate(levels - order, axis=1).clip(max=65532) + order
    return apart.astype("<u2")


@short_rows()
def encode(columns: Array, knots: Array) -> Array:
    slopes = _STEPS / np.maximum(np.diff(knots), np.finfo(np.float32).tiny * 256)
    codes, part = np.full(columns.shape, 0.5, np.float32), np.empty_like(columns)
    for piece, steps in enumerate(_STEPS):
        np.subtract(columns, knots[:, piece, None], out=part)
        part *= slopes[:, piece, None]
        codes += part.clip(0, steps, out=part)
    return codes.astype(np.uint8)


def decode(codes: Array, knots: Array) -> Array:
    """The matrix itself, (rows, columns), by way of a table of every code's value."""
    matrix = np.empty(codes.shape[::-1], np.float32)
    for block in spans(len(codes), _COLUMNS_PER_TABLE):
        table = knots[block] @ _SHARES
        matrix[:, block] = table.take(codes[block] + _TABLE_STARTS[: len(table), None], mode="wrap").T
    return matrix
