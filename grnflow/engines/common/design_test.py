"""What a pair must pass, beside its own test, where the samples are not independent."""

import numpy as np

from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.correlations import residuals
from grnflow.stats.rows import Rows
from grnflow.stats.sparse_terms import TermValues
from grnflow.stats.strata import Split, Strata
from grnflow.stats.transforms import normal_scores, unit_rows

PENALTIES = np.array([1.25, 10, 10])
"""A p-value pays for the choice of a straight link or a U-shape either way; the rarer pay more."""
_SHAPES = np.array([[0, 0], [0, 1], [1, 0]])
"""The terms of the two genes that each of these takes."""
_BLOCK_VALUES, _LEAST_GENES = 250_000, 16


class DesignTest:
    """From genes x terms x samples. A second term is the U-shaped one, and any more are unused.

    Terms `of_ranks` become normal scores. Student's test on a few means of ranks is too liberal in
    the far tail. A gene with ties at an end stays as it is: its zeros would become outliers, which
    meet in the shallow samples.

    Of sparse genes, only the `sources` are held ready, so each pair must begin with one.
    """

    def __init__(
        self,
        strata: Strata,
        terms: TermValues | Rows,
        of_ranks: bool = False,
        sources: Indices | None = None,
    ) -> None:
        self.strata, self.terms, self.of_ranks = strata, terms, of_ranks
        self.count = 1 if len(terms.shape) == 2 else min(2, terms.shape[1])
        self.size = max(_LEAST_GENES, _BLOCK_VALUES // terms.shape[-1])
        self.rows: Floats | None = None
        if sources is None or isinstance(terms, np.ndarray):
            sources = np.arange(len(terms))
            self.rows = np.concatenate(
                [self._rows(sources[at]) for at in blocks(len(terms), self.size)]
            )
        self.sources, self.split = sources, self._split(sources)

    def p_values(self, x: Indices, y: Indices, given: Indices | None = None) -> Floats:
        """For pairs of rows; each given its row of genes, in which -1 stands for none."""
        p_values = np.empty(len(x))
        if given is not None:
            for at in blocks(len(x), 4 * self.size):
                p_values[at] = self._conditional(x[at], y[at], given[at])
        elif self.rows is not None:
            return self._marginal(x, y, self.split)
        else:
            (targets, y), x = np.unique(y, return_inverse=True), np.searchsorted(self.sources, x)
            for part in blocks(len(targets), 4 * self.size):
                own, split = (y >= part.start) & (y < part.stop), self._split(targets[part])
                p_values[own] = self._marginal(x[own], y[own] - part.start, split)
        return p_values

    def _marginal(self, x: Indices, y: Indices, targets: Split) -> Floats:
        x, y, best = x * self.count, y * self.count, np.zeros(len(x), int)
        if self.count > 1:
            found = (
                self.strata.correlations(self.split, x + a, targets, y + b) for a, b in _SHAPES
            )
            best = np.abs([(r * weights).sum(axis=0) for r, weights in found]).argmax(axis=0)
        x, y = x + _SHAPES[best, 0], y + _SHAPES[best, 1]
        return self._penalised(self.strata.p_values(self.split, x, y, others=targets), best)

    def _conditional(self, x: Indices, y: Indices, given: Indices) -> Floats:
        first, second, rows, best = (
            self._rows(x),
            self._rows(y),
            np.arange(len(x)),
            np.zeros(len(x), int),
        )
        if self.count > 1:
            best = np.abs([np.vecdot(first[:, a], second[:, b]) for a, b in _SHAPES]).argmax(axis=0)
        bases: list[Floats] = []
        for genes in given.T[(given >= 0).any(axis=0)]:
            bases.append(residuals(self._rows(genes)[:, 0] * (genes >= 0)[:, None], bases))
        ends = first[rows, _SHAPES[best, 0]], second[rows, _SHAPES[best, 1]]
        left = self.strata.split(np.vstack([residuals(end, bases) for end in ends]))
        counts = (given >= 0).sum(axis=1)
        return self._penalised(self.strata.p_values(left, rows, rows + len(x), counts), best)

    def _penalised(self, p_values: Floats, shapes: Indices) -> Floats:
        return np.minimum(PENALTIES[shapes] * p_values, 1) if self.count > 1 else p_values

    def _split(self, genes: Indices) -> Split:
        """With each gene's terms one after the other."""
        parts = (
            self._rows(genes[at]).reshape(-1, self.terms.shape[-1])
            for at in blocks(len(genes), self.size)
        )
        return self.strata.split_blocks(parts, self.count * len(genes))

    def _rows(self, genes: Indices) -> Floats:
        """Genes x terms x samples, as unit rows."""
        if self.rows is not None:
            return self.rows[genes]
        terms = self.terms[genes].reshape(len(genes), -1, self.terms.shape[-1])
        rows = terms[:, :2].astype(np.float32)
        if self.of_ranks:
            first = rows[:, 0]
            at_ends = (first == first.min(axis=1)[:, None]) | (first == first.max(axis=1)[:, None])
            untied = at_ends.sum(axis=1) == 2
            rows[untied] = normal_scores(rows[untied].reshape(-1, rows.shape[2])).reshape(
                -1, *rows.shape[1:]
            )
        return unit_rows(rows)
