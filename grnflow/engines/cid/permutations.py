"""The permutation test of the pCID, for many candidate predictors of one response."""

import numpy as np

from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.cid import bandwidth, explained, joint_kernel, response_factor, scaled_cid
from grnflow.stats.compiled import kernel

_LANES = 8
_GROUP = 8
_TIE = 3e-7
"""A permuted CID this close to the observed one ties with it: float32 cannot tell them apart."""
_NEGLIGIBLE = 1e-12
"""Smaller weights become zero, since their products would be subnormal numbers, which are slow."""


def candidate_kernels(candidates: Floats, predictors: int) -> Floats:
    """Candidates x samples x samples: each scaled gene's kernel, as one of so many predictors."""
    points = candidates / (np.sqrt(2) * bandwidth(candidates.shape[1], predictors))
    return np.exp(-((points[:, :, None] - points[:, None, :]) ** 2))


class PartialTest:
    """pCID(y | x; given) for candidates x, which come as `candidate_kernels`."""

    def __init__(self, y: Floats, given: Floats) -> None:
        self.predictors = len(given) + 1
        points = given.T / bandwidth(len(y), self.predictors)
        self._base = scaled_cid(y, given)
        self._factor = response_factor(y, self.predictors)
        self._given = joint_kernel(points, points)

    def values(self, kernels: Floats) -> Floats:
        """Each candidate's pCID, exactly."""
        return (explained(self._factor, kernels * self._given) - self._base) / (1 - self._base)

    def exceedances(
        self, kernels: Floats, values: Floats, orders: Indices, limits: Indices
    ) -> Indices:
        """For each candidate, how many orders of its samples give a pCID at least as large.

        Counting stops at one more than the candidate's limit.
        """
        rank, samples = self._factor.shape
        factor = np.zeros((rank + -rank % _GROUP, samples))
        factor[:rank] = self._factor
        # A row of W is a set of weights, so it draws at most the longest column from later rows.
        beyond = np.cumsum(factor[::-1] ** 2, axis=0)[::-1].max(axis=1)
        slack = samples * np.append(beyond[_GROUP::_GROUP], 0)
        observed = self._base + values * (1 - self._base) - _TIE
        arrays = _single(factor), _single(self._given), _single(kernels)
        return _count(*arrays, slack, observed, orders, limits)


def _single(values: Floats) -> Floats:
    """As float32, with the last axis padded to fill the processor's vectors."""
    *shape, samples = values.shape
    padded = np.zeros((*shape, samples + -samples % _LANES), dtype=np.float32)
    np.copyto(padded[..., :samples], values, where=np.abs(values) > _NEGLIGIBLE)
    return padded


@kernel
def _count(
    factor: Floats,
    given: Floats,
    kernels: Floats,
    slack: Floats,
    observed: Floats,
    orders: Indices,
    limits: Indices,
) -> Indices:
    """Reorder the response and the given genes once for all candidates, which comes to the same.

    The factor's rows are added a group at a time, until the rest cannot change the comparison.
    """
    counts = np.zeros(len(kernels), dtype=np.int64)
    moved_factor, moved_given = np.zeros_like(factor), np.zeros_like(given)
    racing, rows = len(kernels), np.arange(len(factor)).astype(np.uint16)
    for order in orders:
        _reorder(given, order, order, moved_given)
        moved = 0
        for candidate in range(len(kernels)):
            if counts[candidate] > limits[candidate]:
                continue
            total = 0.0
            for group in range(len(slack)):
                first, last = group * _GROUP, (group + 1) * _GROUP
                if moved < last:
                    _reorder(factor, rows[first:last], order, moved_factor[first:last])
                    moved = last
                total += _explained(moved_factor[first:last], moved_given, kernels[candidate])
                if not 0 < observed[candidate] - total <= slack[group]:
                    break
            counts[candidate] += total >= observed[candidate]
            racing -= counts[candidate] > limits[candidate]
        if not racing:
            break
    return counts


@kernel
def _reorder(matrix: Floats, rows: Indices, columns: Indices, out: Floats) -> None:
    for j in range(len(rows)):
        row, moved = matrix[rows[j]], out[j]
        for k in range(len(columns)):
            moved[k] = row[columns[k]]


@kernel
def _explained(rows: Floats, given: Floats, candidate: Floats) -> float:
    """`cid.explained` for eight rows of a factor, spelled out to keep the sums in registers."""
    total = 0.0
    for j in range(given.shape[0]):
        weight = a = b = c = d = e = f = g = h = np.float32(0)
        for k in range(given.shape[1]):
            w = given[j, k] * candidate[j, k]
            weight += w
            a += w * rows[0, k]
            b += w * rows[1, k]
            c += w * rows[2, k]
            d += w * rows[3, k]
            e += w * rows[4, k]
            f += w * rows[5, k]
            g += w * rows[6, k]
            h += w * rows[7, k]
        squares = a * a + b * b + c * c + d * d + e * e + f * f + g * g + h * h
        total += float(squares / (weight * weight))
    return total
