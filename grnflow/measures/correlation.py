"""Pearson's and Spearman's correlations."""

from typing import Any, ClassVar

import numpy as np

from grnflow.contracts.measure import Correlation
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.dependence import rank_terms
from grnflow.stats.rows import row_blocks
from grnflow.stats.sparse import Held, SparseRows, transformed
from grnflow.stats.tails import Shapes, correlation_shapes
from grnflow.stats.transforms import midranks, unit_rows


class Pearson(Correlation):
    """Linear correlation of the values."""

    name: ClassVar[str] = "pearson"
    takes_sparse: ClassVar[bool] = True

    def unit_vectors(self, values: Floats) -> Floats:
        return unit_rows(values)

    def prepare(self, values: Held) -> Any:
        if isinstance(values, np.ndarray):
            return super().prepare(values)
        vectors = transformed(values, SparseRows.unit)
        parts = (correlation_shapes(vectors[part]) for part in row_blocks(vectors))
        return vectors, Shapes(*map(np.concatenate, zip(*parts, strict=True)))


class Spearman(Correlation):
    """Correlation of the ranks: any monotone relation, robust to outliers.

    Student's t is too light in the far tail of few ranks, so it takes the null of the CID test.
    """

    name: ClassVar[str] = "spearman"
    takes_sparse: ClassVar[bool] = True

    def unit_vectors(self, values: Floats) -> Floats:
        return unit_rows(midranks(values))

    def prepare(self, values: Held) -> Any:
        terms = rank_terms(values)
        if isinstance(values, np.ndarray):
            return terms.values[:][:, 0], terms
        ranks = np.arange(2.0 * values.width) / values.width
        return transformed(values, lambda genes: genes.by_midrank(ranks).unit()), terms

    def p_values(self, genes: Any, scores: Floats, sources: Indices, targets: Indices) -> Floats:
        _, terms = genes
        return terms.p_values(scores**2, sources, targets)

    def least_strength(self, genes: Any, p_value: float) -> float:
        _, terms = genes
        return float(np.sqrt(max(0, terms.least_statistic(p_value))))
