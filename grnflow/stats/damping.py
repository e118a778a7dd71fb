"""Damping the few programmes (tissue, growth rate, batch) that correlate most genes.

With unit rows Z and Z'Z = V E V', the damped rows are Z V (E + ridge)^(-1/2) V', at unit length
again. Only the strongest programmes are found, and the rest are treated like the weakest of those,
so time and memory are linear in both genes and samples. Up to `MOST_PROGRAMMES` genes or samples
the result is exact.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from grnflow.stats.arrays import Floats, Indices, evenly
from grnflow.stats.rows import Matrix, Rows
from grnflow.stats.sparse import SparseRows
from grnflow.stats.transforms import normal_scores, unit_rows

MOST_PROGRAMMES = 200
LEAST_RIDGE = 4
"""A programme as strong as this many genes is a module, not a trend: a panel needs no damping."""


def robust_profiles(values: Floats) -> Floats:
    """Unit rows halfway between the values and their normal scores, which tames outliers."""
    return unit_rows(unit_rows(values) + unit_rows(normal_scores(values)))


def sparse_robust_profiles(genes: SparseRows) -> SparseRows:
    return genes.unit().plus(genes.normal_scores()).unit()


class Programmes(NamedTuple):
    strengths: Floats
    """The largest of E, rising."""
    axes: Floats
    """Samples x programmes: their columns of V."""

    def changes(self, ridge: float) -> Floats:
        """For each: the share of its loadings that damping adds, which is negative."""
        return np.sqrt((self.strengths[0] + ridge) / (self.strengths + ridge)) - 1


def usual_ridge(vectors: Matrix, share: float = 1) -> float:
    """This share of the mean of E, if that is enough."""
    return max(share * len(vectors) / vectors.shape[1], LEAST_RIDGE)


def damp(vectors: Floats, programmes: Programmes | None = None, ridge: float = 0) -> Floats:
    """Damp centred unit rows, genes x samples."""
    programmes = programmes or strongest_programmes(vectors)
    changes = programmes.changes(ridge or usual_ridge(vectors))
    damped = (vectors @ programmes.axes * changes) @ programmes.axes.T
    damped += vectors
    damped /= np.sqrt(np.einsum("ij,ij->i", damped, damped))[:, None]
    return damped


@dataclass(frozen=True, eq=False)
class Damped(Rows):
    """The same for sparse rows, which stay apart from the few programmes that are added to them."""

    plain: SparseRows
    programmes: Floats
    """Samples x programmes, orthonormal."""
    loadings: Floats
    """Genes x programmes, before damping."""
    changes: Floats

    @classmethod
    def of(cls, vectors: SparseRows, programmes: Programmes, ridge: float) -> "Damped":
        return cls(vectors, programmes.axes, vectors @ programmes.axes, programmes.changes(ridge))

    @property
    def shape(self) -> tuple[int, int]:
        return self.plain.shape

    def take(self, rows: Indices, axis: int = 0) -> "Damped":
        return replace(self, plain=self.plain.take(rows), loadings=self.loadings[rows])

    def dense(self, rows: Indices) -> Floats:
        found = self.loadings[rows] * self.changes @ self.programmes.T
        found += self.plain.dense(rows)
        found *= self.scales[rows]
        return found

    def times(self, columns: Floats) -> Floats:
        added = self.loadings * self.changes @ (self.programmes.T @ columns)
        return np.asarray((self.plain.times(columns) + added) * self.scales)

    def weighted(self, weights: Floats) -> Floats:
        weights = weights * self.scales
        added = self.programmes @ ((self.loadings * self.changes).T @ weights)
        return np.asarray(self.plain.weighted(weights) + added)

    def inner(self, other: "Damped") -> Floats:
        found = self.plain.inner(other.plain) + self.loadings * self._gains @ other.loadings.T
        return np.asarray(found * self.scales * other.scales.T)

    @property
    def _gains(self) -> Floats:
        """What damping adds to an inner product, for each product of two loadings."""
        return self.changes * (2 + self.changes)

    @cached_property
    def scales(self) -> Floats:
        return np.asarray((1 + np.square(self.loadings) @ self._gains)[:, None] ** -0.5)


def strongest_loadings(damped: Matrix) -> Floats:
    """Genes x the strongest programmes of damped rows. Damping keeps the programmes' order."""
    if isinstance(damped, Damped):
        return np.asarray(damped.loadings * (1 + damped.changes) * damped.scales)
    return damped @ strongest_programmes(damped).axes


def strongest_programmes(vectors: Matrix) -> Programmes:
    """By subspace iteration."""
    count = min(MOST_PROGRAMMES, *vectors.shape)
    basis = _orthonormal(vectors[evenly(len(vectors), count)].T)
    for _ in range(2 * (count < min(vectors.shape))):
        basis = _orthonormal(vectors.T @ (vectors @ basis))
    loadings = vectors @ basis
    strengths, rotation = np.linalg.eigh(loadings.T @ loadings)
    return Programmes(np.maximum(strengths, 0), basis @ rotation)


def _orthonormal(columns: Floats) -> Floats:
    """By SciPy, which keeps float32."""
    return np.ascontiguousarray(qr(columns, overwrite_a=True, mode="economic")[0])
