"""Some rows and columns of a dense, sparse or spooled matrix, summed without copying it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from grnflow.core.by_gene import deal
from grnflow.core.memo import Memo
from grnflow.core.pieces import (
    Transform,
    chosen_rows,
    is_by_rows,
    mapped,
    per_value,
    transformed,
    with_data,
)
from grnflow.core.pooling import pool
from grnflow.stats.arrays import Floats, Indices, Mask


def detected(values: Floats) -> Mask:
    """Neither zero nor missing."""
    return np.abs(values) > 0


def present(values: Floats) -> Floats:
    """The values, with a missing one adding nothing to a sum."""
    missing = np.isnan(values)
    return np.where(missing, 0, values) if missing.any() else values


def squared(values: Floats) -> Floats:
    return present(values) ** 2


def _is_stored(values: Floats) -> Mask:
    return np.asarray(values.astype(np.float32) != 0)


@dataclass(frozen=True)
class View:
    """A choice of genes and samples. Sums are remembered, so the values must not change."""

    values: Any
    rows: Indices
    columns: Indices
    _memo: Memo = field(default=Memo(None), repr=False, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        if self._memo.values is not self.values:
            object.__setattr__(self, "_memo", Memo(self.values))

    @classmethod
    def whole(cls, values: Any) -> Self:
        return cls(values, np.arange(values.shape[0]), np.arange(values.shape[1]))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def genes(self, keep: Mask | Indices | slice) -> Self:
        return replace(self, rows=self.rows[keep])

    def samples(self, keep: Mask | Indices | slice) -> Self:
        return replace(self, columns=self.columns[keep])

    def gene_sums(self, transform: Transform, weights: Floats | float = 1.0) -> Floats:
        """For each gene, the weighted sum over samples of its transformed values."""
        return self._sums(transform, weights, self.columns, axis=1)[self.rows]

    def sample_sums(self, transform: Transform, weights: Floats | float = 1.0) -> Floats:
        """For each sample, the weighted sum over genes of its transformed values."""
        return self._sums(transform, weights, self.rows, axis=0)[self.columns]

    def _sums(
        self, transform: Transform, weights: Floats | float, at: Indices, axis: int
    ) -> Floats:
        spread = np.zeros(self.values.shape[axis])
        np.add.at(spread, at, weights)
        return self._memo.sums(transform, spread, axis)

    def count(self, test: Transform) -> int:
        """The number of values that pass a test."""
        return int(self.gene_sums(test).sum())

    def any(self, test: Transform) -> bool:
        """Whether some value passes a test. Quick where none in the whole matrix does."""
        if not self._memo.holds(test):
            return False
        genes, samples = map(np.isin, map(np.arange, self.values.shape), (self.rows, self.columns))
        return any(
            (piece @ samples[columns])[genes[rows]].any()
            for rows, columns, piece in transformed(self.values, test)
        )

    def least_positive(self) -> Floats:
        """For each sample, its least value above zero in the whole matrix; or 0 if it has none."""
        least = np.full(self.values.shape[1], np.inf)
        for _, columns, piece in transformed(self.values, np.asarray):
            own = least[columns]
            if isinstance(piece, np.ndarray):
                np.minimum(own, piece.min(axis=0, where=piece > 0, initial=np.inf), out=own)
            else:
                samples = per_value(piece, np.arange(len(own)))
                np.minimum.at(own, samples, np.where(piece.data > 0, piece.data, np.inf))
        return np.nan_to_num(least[self.columns], posinf=0)

    def rounded(self, transform: Transform, units: Floats) -> Self:
        """A copy with each value transformed, and then counted in its sample's unit."""
        values, spread = self.values, np.ones(self.values.shape[1])
        spread[self.columns] = units
        if isinstance(values, np.ndarray):
            return replace(self, values=np.rint(transform(values) / spread))
        parts = (
            np.rint(piece.data / per_value(piece, spread[columns]))
            for _, columns, piece in transformed(values, transform)
        )
        return replace(self, values=with_data(values, parts, np.float32))

    def pooled(self, into: Indices, average: bool) -> Self:
        """A copy in which each gene is added to the one at its position in `into`.

        An average is of the values that are present.
        """
        weights = 1 / np.bincount(into)[into] if average else np.ones(len(into))
        adder = csr_array((weights, (self.rows[into], self.rows)), shape=self.values.shape[:1] * 2)
        return replace(self, values=pool(adder, self.values, average and self.any(np.isnan)))

    def blanked(self, test: Transform) -> Self:
        """A copy in which the values that pass a test are missing."""
        return replace(self, values=mapped(self.values, lambda v: np.where(test(v), np.nan, v)))

    def dense(self) -> Floats:
        """A new float64 array of the chosen values."""
        if isinstance(self.values, np.ndarray):
            return np.asarray(self.values[self.rows[:, None], self.columns], np.float64, order="C")
        chosen = np.empty(self.shape)
        lines, across = (chosen, self.columns) if self._by_genes else (chosen.T, self.rows)
        for block, piece in self._chosen_lines():
            lines[block] = piece[:, across].toarray()
        return chosen

    def sparse(self) -> csr_array:
        """A new float32 matrix of the chosen values, with sorted indices and no stored zeros."""
        distinct, places = np.unique(self.rows, return_inverse=True)
        if len(distinct) < len(self.rows):
            return replace(self, rows=distinct).sparse()[places]
        starts = np.append(0, self.gene_sums(_is_stored).cumsum()).astype(np.int64)
        index = np.int32 if starts[-1] < 2**31 else np.int64
        data, indices = np.empty(starts[-1], np.float32), np.empty(starts[-1], index)
        ends = np.full(self.values.shape[0], -1)
        ends[self.rows] = starts[:-1]
        is_in_order = np.all(np.diff(self.columns) > 0)
        for block, lines in self._chosen_lines():
            piece = csr_array(lines, dtype=np.float32)
            if not self._by_genes:  # turned while it is in the cache, so that runs are written
                piece, first, own = piece.T.tocsr(), block.start, ends
            elif is_in_order:
                piece, first, own = piece[:, self.columns], 0, starts[block].copy()
            else:
                piece, first, own = piece.tocsc()[:, self.columns].tocsr(), 0, starts[block].copy()
            deal((piece.data, piece.indices, piece.indptr), first, own, data, indices)
        matrix = csr_array((data, indices, starts.astype(index)), shape=self.shape)
        matrix.sum_duplicates()
        return matrix

    @property
    def _by_genes(self) -> bool:
        return is_by_rows(self.values)

    def _chosen_lines(self) -> Iterator[tuple[slice, Any]]:
        """Blocks of the chosen genes or samples, whichever are stored together, whole, as rows."""
        if self._by_genes:
            return chosen_rows(self.values, self.rows)
        return chosen_rows(self.values.T, self.columns)
