"""Mutual information."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from grnflow.contracts.measure import Measure
from grnflow.measures.binning import Binned, bin_by_rank
from grnflow.stats.arrays import Floats, Indices


class MutualInformation(Measure):
    """Mutual information, in nats, between bins of equal frequency: a relation of any shape."""

    name: ClassVar[str] = "mi"
    symmetric: ClassVar[bool] = True
    signed: ClassVar[bool] = False
    has_partial: ClassVar[bool] = False

    bins: Annotated[int, Field(ge=2, le=64)] | Literal["auto"] = "auto"
    """Bins for each gene. `auto` is the cube root of the number of samples."""

    def prepare(self, values: Floats) -> Binned:
        automatic = min(64, max(2, round(values.shape[1] ** (1 / 3))))
        return bin_by_rank(values, automatic if self.bins == "auto" else self.bins)

    def scores(self, genes: Binned, sources: Indices, targets: Indices) -> Floats:
        return genes.information(sources, targets)

    def p_values(self, genes: Binned, scores: Floats, sources: Indices, targets: Indices) -> Floats:
        return genes.p_values(scores, sources, targets)

    def least_strength(self, genes: Binned, p_value: float) -> float:
        return genes.least_information(p_value)
