"""What a pair must pass, beside its own test, where the samples are not independent."""

import numpy as np

from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.correlations import residuals
from grnflow.stats.strata import Strata, paired_products
from grnflow.stats.transforms import normal_scores, unit_rows

PENALTIES = np.array([1.25, 10, 10])
"""A p-value pays for the choice of a straight link or a U-shape either way; the rarer pay more."""
_BLOCK_VALUES = 1_000_000


class DesignTest:
    """From genes x terms x samples. A second term is the U-shaped one, and any more are unused.

    Terms `of_ranks` become normal scores. Student's test on a few means of ranks is too liberal in
    the far tail. A gene with ties at an end stays as it is: its zeros would become outliers, which
    meet in the shallow samples.
    """

    def __init__(self, strata: Strata, terms: Floats, of_ranks: bool = False) -> None:
        self.strata, self.genes = strata, len(terms)
        rows = np.concatenate(terms[:, :2].swapaxes(0, 1), dtype=np.float32)
        if of_ranks:
            first = rows[: self.genes]
            at_ends = (first == first.min(axis=1)[:, None]) | (first == first.max(axis=1)[:, None])
            untied = np.flatnonzero(np.resize(at_ends.sum(axis=1) == 2, len(rows)))
            for block in blocks(len(untied), _BLOCK_VALUES // rows.shape[1]):
                rows[untied[block]] = normal_scores(rows[untied[block]])
        self.rows = unit_rows(rows)
        self.split = strata.split(self.rows)

    def p_values(self, x: Indices, y: Indices, given: Indices | None = None) -> Floats:
        """For pairs of rows; each given its row of genes, in which -1 stands for none."""
        penalties: Floats | int = 1
        if len(self.rows) > self.genes:
            shapes, whole = (
                np.array([[0, 0], [0, 1], [1, 0]]) * self.genes,
                np.array([0, self.rows.shape[1]]),
            )
            fits = [paired_products(self.rows, x + a, y + b, whole)[0] for a, b in shapes]
            best = np.abs(fits).argmax(axis=0)
            x, y, penalties = x + shapes[best, 0], y + shapes[best, 1], PENALTIES[best]
        if given is None:
            return np.minimum(penalties * self.strata.p_values(self.split, x, y), 1)
        bases: list[Floats] = []
        for genes in given.T:
            bases.append(residuals(self.rows[genes] * (genes >= 0)[:, None], bases))
        left = self.strata.split(np.vstack([residuals(self.rows[end], bases) for end in (x, y)]))
        rows, counts = np.arange(len(x)), (given >= 0).sum(axis=1)
        return np.minimum(penalties * self.strata.p_values(left, rows, rows + len(x), counts), 1)
