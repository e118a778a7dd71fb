"""The contract of a measure of dependence."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from scipy.special import ndtri

from grnflow.contracts.plugin import Plugin
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.correlations import critical_correlation
from grnflow.stats.rows import products
from grnflow.stats.tails import correlation_shapes, correlation_tail


class Measure(Plugin):
    """A name, traits, parameters as pydantic fields, `scores` and `p_values`. The rest is optional.

    `genes` is whatever `prepare` returned, and genes are given by their rows. The methods run in
    several threads at once, on blocks of pairs, so they change nothing.
    """

    kind: ClassVar[str] = "measure"
    symmetric: ClassVar[bool]
    """Whether a pair scores the same both ways. It is then one test."""
    signed: ClassVar[bool]
    """Whether a score's sign is the relation's, and its size the strength. Otherwise higher is
    stronger, and an edge takes its sign from the genes' ranks."""
    has_partial: ClassVar[bool]
    """Whether it has a form that holds other genes fixed."""
    seconds_per_sample: ClassVar[float] = 1e-9
    """Roughly what one sample of one pair costs."""
    takes_sparse: ClassVar[bool] = False
    """Whether `prepare` can take `Expression.matrix`, which may be sparse, for the dense values."""

    def prepare(self, values: Floats) -> Any:
        """What can be worked out once for each gene, from the matrix of genes x samples."""
        return values

    @abstractmethod
    def scores(self, genes: Any, sources: Indices, targets: Indices) -> Floats:
        """Sources x targets."""

    @abstractmethod
    def p_values(self, genes: Any, scores: Floats, sources: Indices, targets: Indices) -> Floats:
        """The p-value of each pair in a list, from three flat arrays of one length."""

    def least_strength(self, genes: Any, p_value: float) -> float:
        """A strength below which no pair reaches this p-value, and so none needs computing."""
        return -np.inf

    def perfect_p_value(self, samples: int) -> float:
        """The p-value of a gene with its copy."""
        values = ndtri((np.arange(samples) + 0.5) / samples)
        genes, x, y = self.prepare(np.array([values, values])), np.array([0]), np.array([1])
        return float(self.p_values(genes, self.scores(genes, x, y)[0], x, y)[0])

    def strengths(self, scores: Floats) -> Floats:
        """The scores with any sign dropped."""
        return np.abs(scores) if self.signed else scores

    def information(self, scores: Floats) -> Floats:
        """What stands in for mutual information, in `aracne` and `clr`."""
        return self.strengths(scores)


class Correlation(Measure):
    """A measure that is the inner product of one unit vector per gene. It needs `unit_vectors`."""

    symmetric: ClassVar[bool] = True
    signed: ClassVar[bool] = True
    has_partial: ClassVar[bool] = True
    seconds_per_sample: ClassVar[float] = 3e-11

    @abstractmethod
    def unit_vectors(self, values: Floats) -> Floats:
        """Genes x samples: each row centred and of unit length."""

    def prepare(self, values: Floats) -> Any:
        vectors = self.unit_vectors(values)
        return vectors.astype(np.float32), correlation_shapes(vectors)

    def scores(self, genes: Any, sources: Indices, targets: Indices) -> Floats:
        vectors, _ = genes
        found = products(vectors.take(sources, axis=0), vectors.take(targets, axis=0))
        return np.clip(found, -1, 1, out=found)

    def p_values(self, genes: Any, scores: Floats, sources: Indices, targets: Indices) -> Floats:
        vectors, shapes = genes
        return correlation_tail(scores, shapes, sources, targets, vectors.shape[1])

    def least_strength(self, genes: Any, p_value: float) -> float:
        return critical_correlation(p_value, genes[0].shape[1] - 2)

    def information(self, scores: Floats) -> Floats:
        """The mutual information of two normal variables with this correlation."""
        values = scores * scores  # -log(1 - r^2) / 2, in place, and finite where r = 1
        np.maximum(np.subtract(1, values, out=values), 1e-6, out=values)
        return np.multiply(np.log(values, out=values), -0.5, out=values)
