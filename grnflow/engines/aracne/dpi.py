"""The data-processing inequality: of three genes, the weakest link may run through the third."""

import numpy as np

from grnflow.stats.arrays import Floats, Indices, Mask
from grnflow.stats.compiled import kernel

_NEIGHBOURS = 64
_CHUNK = 256


def indirect(limits: Floats, left: Floats, right: Floats) -> Mask:
    """For each pair (s, t), whether some k has both left[s, k] and right[t, k] above limits[s, t].

    A target's few strongest neighbours settle nearly every pair, so the cost per pair hardly grows
    with the number of genes. The result is exact.
    """
    count = min(_NEIGHBOURS, right.shape[1])
    nearest = np.argpartition(right, -count, axis=1)[:, -count:]
    order = np.argsort(-np.take_along_axis(right, nearest, axis=1), axis=1)
    nearest = np.take_along_axis(nearest, order, axis=1)
    links = np.take_along_axis(right, nearest, axis=1)
    return _indirect(limits, np.asarray(left), right, nearest.astype(np.uint32), links)


@kernel
def _indirect(limits: Floats, left: Floats, right: Floats, nearest: Indices, links: Floats) -> Mask:
    found = np.zeros(limits.shape, dtype=np.bool_)
    for s in range(limits.shape[0]):
        row = left[s]
        for t in range(limits.shape[1]):
            limit = limits[s, t]
            for place in range(nearest.shape[1]):
                if links[t, place] <= limit:  # and so are all the others
                    break
                if row[nearest[t, place]] > limit:
                    found[s, t] = True
                    break
            else:
                found[s, t] = _any_above(row, right[t], limit)
    return found


@kernel
def _any_above(left: Floats, right: Floats, limit: float) -> bool:
    for start in range(0, len(left), _CHUNK):  # a chunk has no branch, so that it vectorises
        a, b, above = left[start : start + _CHUNK], right[start : start + _CHUNK], False
        for k in range(len(a)):
            above |= (a[k] > limit) & (b[k] > limit)
        if above:
            return True
    return False
