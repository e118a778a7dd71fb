"""Genes that lie at one value, their floor, in most samples.

Centring, scaling and ranking all keep that form, so they cost only the other samples.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from grnflow.stats import sparse_kernels as kernels
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.rows import BLOCK_VALUES, Rows, row_blocks
from grnflow.stats.transforms import normal_quantiles

_TILE_SAMPLES, _TILE_WIDTH = 512, 256
"""A product's dense side is read in tiles that stay in the cache."""
_FULL_SHARE = 0.2
"""A gene that is off its floor more often is multiplied quicker as a dense one."""
_STRIP_VALUES = 5_000_000
"""Stored in the genes of one product: few enough to copy, and enough to repay its tiles."""


@dataclass(frozen=True, eq=False)
class SparseRows(Rows):
    """Stored as SciPy's CSR is. A gene that is at its floor anywhere is below it nowhere."""

    starts: Indices
    samples: Indices
    values: Floats
    """Float32."""
    floors: Floats
    """Their type is that of the dense rows."""
    width: int

    @classmethod
    def of(cls, matrix: Any) -> Self:
        """From CSR in float32, with sorted indices and neither zeros nor negative values."""
        genes, width = matrix.shape
        starts = matrix.indptr.astype(np.int64)
        return cls(starts, matrix.indices, matrix.data, np.zeros(genes), width)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.floors), self.width

    @property
    def nbytes(self) -> int:
        return self.samples.nbytes + self.values.nbytes

    @property
    def counts(self) -> Indices:
        """Of each gene's samples off its floor."""
        return np.diff(self.starts)

    def strips(self, rows: Indices, most: int = BLOCK_VALUES) -> list[slice]:
        """Cuts of a list of genes, into at `most` so many that store a like number of values."""
        ends = np.maximum(self.counts[rows], _STRIP_VALUES / most).cumsum() // _STRIP_VALUES
        bounds = [*np.unique(ends, return_index=True)[1].tolist(), len(rows)]
        return [slice(*pair) for pair in pairwise(bounds)]

    def runs(self) -> list[Indices]:
        """The `strips` of all the genes."""
        rows = np.arange(len(self))
        return [rows[strip] for strip in self.strips(rows)]

    def csr(self) -> csr_array:
        """The same memory, for a matrix whose floors are 0."""
        parts = self.values, self.samples, self.starts.astype(self.samples.dtype)
        return csr_array(parts, shape=self.shape)

    def take(self, rows: Indices, axis: int = 0) -> Self:
        starts = np.append(0, self.counts[rows].cumsum())
        if len(rows) and np.all(np.diff(rows) == 1):  # a run needs no copy
            run = slice(self.starts[rows[0]], self.starts[rows[-1] + 1])
            samples, values = self.samples[run], self.values[run]
        else:
            samples = kernels.gather(self.starts[rows], starts, self.samples)
            values = kernels.gather(self.starts[rows], starts, self.values)
        return replace(
            self, starts=starts, samples=samples, values=values, floors=self.floors[rows]
        )

    def in_samples(self, samples: Indices) -> Self:
        """For a matrix whose floors are 0, and sorted samples."""
        return self if len(samples) == self.width else self.of(self.csr()[:, samples])

    def dense(self, rows: Indices) -> Floats:
        found = np.empty((len(rows), self.width), self.floors.dtype)
        kernels.fill(self._stored, rows, found)
        return found

    def rewritten(self, parts: Iterable[Floats]) -> Self:
        """With these dense blocks of genes in its place, which must have no fewer zeros. This
        spends the matrix, whose memory it takes over."""
        starts, row = np.zeros_like(self.starts), 0
        for part in parts:
            kernels.store(part, starts[row:], self.samples, self.values)
            row += len(part)
        stored = slice(starts[row])
        return type(self)(
            starts[: row + 1], self.samples[stored], self.values[stored], np.zeros(row), self.width
        )

    def with_values(self, parts: Iterable[tuple[Floats, Floats]]) -> Self:
        """The same samples, with the values and floors of consecutive blocks of genes."""
        values, floors, done = np.empty_like(self.values), [], 0
        for part, own in parts:
            values[done : done + len(part)] = part
            done += len(part)
            floors.append(own)
        return replace(self, values=values, floors=np.concatenate(floors))

    def excess(self) -> Floats:
        """Each gene's sum above its floor."""
        return kernels.excess(self._stored)

    def dot(self, other: Self) -> Floats:
        """Gene by gene, with another form of the same genes."""
        return kernels.dots(self._stored, other.values, other.floors, self.width)

    def plus(self, other: Self, weights: Floats | float = 1.0) -> Self:
        """With a multiple of another form of the same genes."""
        values = self.values + self._spread(weights) * other.values
        return replace(
            self, values=values, floors=(self.floors + weights * other.floors).astype("f")
        )

    def unit(self, least: float = 0.0) -> Self:
        """As `unit_rows`, in float32. A gene whose square is at most `least` becomes zeros."""
        values, floors = kernels.unit(self._stored, self.width, least)
        return replace(self, values=values, floors=floors)

    def by_midrank(self, table: Floats) -> Self:
        """A table's entry for each value's midrank: 1, 1.5, 2 and so on."""
        table = table.astype(np.float32)
        values, floors = (table.take(first + stop - 1) for first, stop in self._ties)
        return replace(self, values=values, floors=floors)

    def normal_scores(self) -> Self:
        """As unit rows."""
        return self.by_midrank(normal_quantiles(self.width)).unit()

    def by_rank(self, table: Floats) -> Self:
        """A table's entry for each value's rank, averaged among ties."""
        sums = np.append(0, table.cumsum())
        values, floors = (
            ((sums.take(stop) - sums.take(first)) / (stop - first)).astype(np.float32)
            for first, stop in self._ties
        )
        return replace(self, values=values, floors=floors * (self.counts < self.width))

    def scaled(self, factors: Floats) -> Self:
        floors = (self.floors * factors).astype(np.float32)
        return replace(self, values=self.values * self._spread(factors), floors=floors)

    def times(self, columns: Floats) -> Floats:
        def tile(samples: slice, part: slice) -> Floats:
            return np.ascontiguousarray(columns[samples, part], np.float32)

        totals = columns.sum(axis=0, dtype=float)
        return self._times(columns.shape[1], tile) + np.outer(self.floors, totals).astype("f")

    def inner(self, other: Self) -> Floats:
        def tile(samples: slice, part: slice) -> Floats:
            return kernels.tile(
                other._stored, np.arange(part.start, part.stop), samples.start, samples.stop
            )

        found = self._times(len(other), tile)
        totals = other.excess() + self.width * other.floors
        own = np.array([self.floors, self.excess()], np.float32)
        return np.asarray(found + own.T @ np.array([totals, other.floors], np.float32))

    def weighted(self, weights: Floats) -> Floats:
        sums = np.empty((self.width, weights.shape[1]), np.float32)
        for part in blocks(weights.shape[1], _TILE_WIDTH):
            own = np.ascontiguousarray(weights[:, part], np.float32)
            for samples in blocks(self.width, _TILE_SAMPLES):
                sums[samples, part] = kernels.spread(self._stored, samples.start, samples.stop, own)
        sums += self.floors @ weights
        return sums

    def _times(self, count: int, tile: Callable[[slice, slice], Floats]) -> Floats:
        """The products of what lies above the floors with so many columns."""
        full, rest = self._by_fullness
        parts, places = blocks(count, _TILE_WIDTH), self.starts[rest]
        sums = [np.zeros((len(rest), part.stop - part.start), np.float32) for part in parts]
        dense_sums = np.zeros((count, len(full)), np.float32)
        for samples in blocks(self.width, _TILE_SAMPLES):
            dense, firsts = kernels.tile(self._stored, full, samples.start, samples.stop), places
            for part, own in zip(parts, sums, strict=True):
                columns = tile(samples, part)
                places = kernels.add_products(
                    self._stored, rest, firsts, samples.start, columns, own
                )
                dense_sums[part] += columns.T @ dense
        found = np.empty((len(self), count), np.float32)
        found[full] = dense_sums.T
        for part, own in zip(parts, sums, strict=True):
            found[rest, part] = own
        return found

    @property
    def _by_fullness(self) -> tuple[Indices, Indices]:
        is_full = self.counts > _FULL_SHARE * self.width
        return np.flatnonzero(is_full), np.flatnonzero(~is_full)

    @cached_property
    def _ties(self) -> list[tuple[Indices, Indices]]:
        """For the values and for the floors: the ranks, from 0, at which ties start and stop."""
        order = np.empty(len(self.values), np.int32)
        for start, stop in pairwise(self.starts.tolist()):
            order[start:stop] = self.values[start:stop].argsort()
        lowest = np.maximum(self.width - self.counts, 1)
        return [kernels.ties(self._stored, order, self.width), (np.zeros_like(lowest), lowest)]

    def _spread(self, weights: Floats | float) -> Floats:
        return np.broadcast_to(np.float32(weights), len(self)).repeat(self.counts)

    @property
    def _stored(self) -> kernels.Stored:
        return self.starts, self.samples, self.values, self.floors


@dataclass(frozen=True, eq=False)
class Derived(Rows):
    """A form of sparse genes that is worked out when some are asked for, and never held whole."""

    base: SparseRows
    form: Callable[[SparseRows], SparseRows]

    @property
    def shape(self) -> tuple[int, int]:
        return self.base.shape

    def take(self, rows: Indices, axis: int = 0) -> SparseRows:
        return self.form(self.base.take(rows))

    def dense(self, rows: Indices) -> Floats:
        distinct, places = np.unique(rows, return_inverse=True)
        return self.take(distinct).dense(places)

    def times(self, columns: Floats) -> Floats:
        return np.vstack([self.take(rows).times(columns) for rows in self.base.runs()])

    def weighted(self, weights: Floats) -> Floats:
        sums = np.zeros((self.shape[1], weights.shape[1]), np.float32)
        for rows in self.base.runs():
            sums += self.take(rows).weighted(weights[rows])
        return sums

    def inner(self, other: Rows) -> Floats:
        whole: Any = other.take(np.arange(len(other)))
        return np.vstack([self.take(rows).inner(whole) for rows in self.base.runs()])


Held = Floats | SparseRows
"""A matrix in memory."""


def detected_shares(matrix: Held) -> Floats:
    """For each gene, the share of the samples in which it lies above its least value."""
    if isinstance(matrix, SparseRows):
        return np.minimum(matrix.counts, matrix.width - 1) / matrix.width
    parts = (matrix[part] for part in row_blocks(matrix))
    return np.concatenate([(part > part.min(axis=1)[:, None]).mean(axis=1) for part in parts])


def rewrite(matrix: Held, parts: Iterable[Floats]) -> Held:
    """Put dense blocks of genes in a matrix's own memory. Each may be read from it just before."""
    if isinstance(matrix, SparseRows):
        return matrix.rewritten(parts)
    done = 0
    for part in parts:
        matrix[done : done + len(part)] = part
        done += len(part)
    return matrix[:done]


def with_rows(matrix: Held, rows: Indices, values: Iterable[Floats]) -> Held:
    """A copy of a prepared matrix, with other values for some sorted genes."""
    if isinstance(matrix, np.ndarray):
        copy = matrix.copy()
        for row, own in zip(rows, values, strict=True):
            copy[row] = own
        return copy
    # Cut before and after each of these genes, so that every second piece is one of them.
    cuts, counts = matrix.starts[np.column_stack([rows, rows + 1]).ravel()], matrix.counts
    samples, stored = np.split(matrix.samples, cuts), np.split(matrix.values, cuts)
    for piece, row, own in zip(range(1, len(samples), 2), rows, values, strict=True):
        seen = np.flatnonzero(own).astype(matrix.samples.dtype)
        samples[piece], stored[piece], counts[row] = seen, own[seen].astype("f"), len(seen)
    starts = np.append(0, counts.cumsum())
    return replace(
        matrix, starts=starts, samples=np.concatenate(samples), values=np.concatenate(stored)
    )


def thinned(matrix: Held, rows: Indices, columns: Indices) -> Floats:
    """Some genes of a prepared matrix in some samples."""
    if isinstance(matrix, np.ndarray):
        return matrix[np.ix_(rows, columns)]
    found = np.empty((len(rows), len(columns)))
    for at in blocks(len(rows), 10 * BLOCK_VALUES // matrix.width):
        found[at] = matrix.take(rows[at]).csr()[:, columns].toarray()
    return found


def transformed(matrix: SparseRows, form: Callable[[SparseRows], SparseRows]) -> SparseRows:
    """Another form of all the genes, made a few at a time."""
    parts = (form(matrix.take(rows)) for rows in matrix.runs())
    return matrix.with_values((part.values, part.floors) for part in parts)
