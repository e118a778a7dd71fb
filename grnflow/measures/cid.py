"""The coefficient of intrinsic dependence, as a test."""

from typing import ClassVar

from grnflow.contracts.measure import Measure
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.dependence import Terms, cosine_terms
from grnflow.stats.sparse import Held


class CidMeasure(Measure):
    """The CID test on ranks: any smooth relation, U-shapes included.

    The score is the test's statistic, from 0 to 1. Unlike the CID itself, it is symmetric.
    """

    name: ClassVar[str] = "cid"
    symmetric: ClassVar[bool] = True
    signed: ClassVar[bool] = False
    has_partial: ClassVar[bool] = True
    seconds_per_sample: ClassVar[float] = 4e-10
    takes_sparse: ClassVar[bool] = True

    def prepare(self, values: Held) -> Terms:
        return cosine_terms(values)

    def scores(self, genes: Terms, sources: Indices, targets: Indices) -> Floats:
        return genes.statistic(sources, targets)

    def p_values(self, genes: Terms, scores: Floats, sources: Indices, targets: Indices) -> Floats:
        return genes.p_values(scores, sources, targets)

    def least_strength(self, genes: Terms, p_value: float) -> float:
        return genes.least_statistic(p_value)
