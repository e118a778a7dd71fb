"""The largest values of each column."""

import numpy as np

from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.compiled import kernel


def largest(values: Floats, count: int) -> tuple[Indices, Floats]:
    """Columns x count: the rows and the values, falling, with ties in order. The matrix is read
    once, row by row, so it may lie on disk."""
    shape = values.shape[1], min(count, len(values))
    rows, kept = np.zeros(shape, np.intp), np.full(shape, -np.inf, values.dtype)
    _insert(np.asarray(values), rows, kept)
    return rows, kept


@kernel
def _insert(values: Floats, rows: Indices, kept: Floats) -> None:
    least = kept[:, -1].copy()
    for row in range(len(values)):
        for column in range(values.shape[1]):
            value = values[row, column]
            if value > least[column]:
                at = kept.shape[1] - 1
                while at > 0 and kept[column, at - 1] < value:
                    kept[column, at], rows[column, at] = kept[column, at - 1], rows[column, at - 1]
                    at -= 1
                kept[column, at], rows[column, at] = value, row
                least[column] = kept[column, -1]
