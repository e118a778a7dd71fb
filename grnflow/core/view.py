"""Some rows and columns of a dense or sparse matrix, summed without copying it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from grnflow.stats.arrays import Floats, Indices, Mask, blocks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Transform = Callable[[Any], Any]
_PIECE_VALUES = 250_000


def detected(values: Floats) -> Mask:
    """Neither zero nor missing."""
    return np.abs(values) > 0


def present(values: Floats) -> Floats:
    """The values, with a missing one adding nothing to a sum."""
    missing = np.isnan(values)
    return np.where(missing, 0, values) if missing.any() else values


def _is_stored(values: Floats) -> Mask:
    return np.asarray(values.astype(np.float32) != 0)


@dataclass(frozen=True)
class View:
    """A choice of genes and samples. A transform must map 0 to 0, so that sparse stays sparse."""

    values: Any
    rows: Indices
    columns: Indices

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
        spread, sums = np.zeros(self.values.shape[1]), np.zeros(self.values.shape[0])
        np.add.at(spread, self.columns, weights)
        for rows, columns, piece in self._pieces(transform):
            sums[rows] += piece @ spread[columns]
        return sums[self.rows]

    def sample_sums(self, transform: Transform, weights: Floats | float = 1.0) -> Floats:
        """For each sample, the weighted sum over genes of its transformed values."""
        return View(self.values.T, self.columns, self.rows).gene_sums(transform, weights)

    def count(self, test: Transform) -> int:
        """The number of values that pass a test."""
        return int(self.gene_sums(test).sum())

    def any(self, test: Transform) -> bool:
        """Whether some value passes a test. Quick where none in the whole matrix does."""
        stored = self.values.ravel("K") if isinstance(self.values, np.ndarray) else self.values.data
        parts = (np.asarray(stored[part], float) for part in blocks(len(stored), _PIECE_VALUES))
        return any(test(part).any() for part in parts) and self.count(test) > 0

    def least_positive(self) -> Floats:
        """For each sample, its least value above zero in the whole matrix; or 0 if it has none."""

        def inverse(values: Floats) -> Floats:
            return np.asarray(np.divide(1, values, out=np.zeros_like(values), where=values > 0))

        most = np.zeros(self.values.shape[1])
        for _, columns, piece in self._pieces(inverse):
            top = piece.max(axis=0)
            top = top if isinstance(top, np.ndarray) else top.toarray().ravel()
            most[columns] = np.maximum(most[columns], top)
        return inverse(most[self.columns])

    def rounded(self, transform: Transform, units: Floats) -> Self:
        """A copy with each value transformed, and then counted in its sample's unit."""
        values, spread = self.values, np.ones(self.values.shape[1])
        spread[self.columns] = units
        if isinstance(values, np.ndarray):
            return replace(self, values=np.rint(transform(values) / spread))
        data = np.empty(len(values.data), np.float32)
        for part in blocks(len(data), _PIECE_VALUES):
            columns = values.indices[part]
            if values.format == "csc":
                columns = values.indptr.searchsorted(np.arange(part.start, part.stop), "right") - 1
            data[part] = np.rint(transform(values.data[part].astype(float)) / spread[columns])
        copy = type(values)((data, values.indices, values.indptr), shape=values.shape)
        return replace(self, values=copy)

    def pooled(self, into: Indices, average: bool) -> Self:
        """A copy in which each gene is added to the one at its position in `into`.

        An average is of the values that are present.
        """
        from scipy.sparse import csr_array

        weights = 1 / np.bincount(into)[into] if average else np.ones(len(into))
        adder = csr_array((weights, (self.rows[into], self.rows)), shape=self.values.shape[:1] * 2)
        if not (average and self.any(np.isnan)):
            return replace(self, values=adder @ self.values)
        sums, gaps = adder @ self._mapped(present), adder @ self._mapped(np.isnan)
        at = gaps.nonzero()
        shares = 1 - np.ravel(gaps[at])
        sums[at] = np.ravel(sums[at]) / np.where(shares > 1e-9, shares, np.nan)
        return replace(self, values=sums)

    def blanked(self, test: Transform) -> Self:
        """A copy in which the values that pass a test are missing."""
        return replace(self, values=self._mapped(lambda v: np.where(test(v), np.nan, v)))

    def _mapped(self, transform: Transform) -> Any:
        values = self.values
        if isinstance(values, np.ndarray):
            return transform(values)
        parts = (transform(values.data), values.indices.copy(), values.indptr.copy())
        return type(values)(parts, shape=values.shape)

    def dense(self) -> Floats:
        """A new float64 array of the chosen values."""
        if isinstance(self.values, np.ndarray):
            return np.asarray(self.values[self.rows[:, None], self.columns], np.float64, order="C")
        chosen = np.empty(self.shape)
        lines, across = (chosen, self.columns) if self._by_genes else (chosen.T, self.rows)
        for block, piece in self._chosen_lines():
            lines[block] = piece[:, across].toarray()
        return chosen

    def sparse(self) -> "csr_array":
        """A new float32 matrix of the chosen values, with sorted indices and no stored zeros."""
        from scipy.sparse import csr_array

        from grnflow.core.by_gene import deal

        distinct, places = np.unique(self.rows, return_inverse=True)
        if len(distinct) < len(self.rows):
            return replace(self, rows=distinct).sparse()[places]
        starts = np.append(0, self.gene_sums(_is_stored).cumsum()).astype(np.int64)
        index = np.int32 if starts[-1] < 2**31 else np.int64
        data, indices = np.empty(starts[-1], np.float32), np.empty(starts[-1], index)
        ends = np.full(self.values.shape[0], -1)
        ends[self.rows] = starts[:-1]
        for block, lines in self._chosen_lines():
            piece, own = csr_array(lines, dtype=np.float32), ends
            if self._by_genes:
                piece, own = piece.tocsc()[:, self.columns], starts[block].copy()
            first = 0 if self._by_genes else block.start
            deal((piece.data, piece.indices, piece.indptr), first, own, data, indices)
        matrix = csr_array((data, indices, starts.astype(index)), shape=self.shape)
        matrix.sum_duplicates()
        return matrix

    @property
    def _by_genes(self) -> bool:
        """Whether the values of a gene are stored together."""
        values = self.values
        is_dense = isinstance(values, np.ndarray)
        return bool(values.flags.c_contiguous if is_dense else values.format == "csr")

    def _chosen_lines(self) -> Iterator[tuple[slice, Any]]:
        """Blocks of the chosen genes or samples, whichever are stored together, whole, as rows."""
        values = self.values
        lines, chosen = (values, self.rows) if self._by_genes else (values.T, self.columns)
        for block in blocks(len(chosen), lines.shape[0] * _PIECE_VALUES // max(1, values.size)):
            yield block, lines[chosen[block]]

    def _pieces(self, transform: Transform) -> Iterator[tuple[slice, slice, Any]]:
        """Transformed blocks of the whole matrix, cut along the way that it is stored."""
        values = self.values
        is_dense = isinstance(values, np.ndarray)
        by_rows = values.flags.c_contiguous if is_dense else values.format == "csr"
        lines = values if by_rows else values.T
        for block in blocks(lines.shape[0], lines.shape[0] * _PIECE_VALUES // max(1, values.size)):
            if is_dense:
                piece = transform(np.asarray(lines[block], np.float64))
            else:
                starts = lines.indptr[block.start : block.stop + 1]
                stored = slice(starts[0], starts[-1])
                data = transform(lines.data[stored].astype(np.float64))
                parts = (data, lines.indices[stored], starts - starts[0])
                piece = type(lines)(parts, shape=(len(starts) - 1, lines.shape[1]))
            yield (block, slice(None), piece) if by_rows else (slice(None), block, piece.T)
