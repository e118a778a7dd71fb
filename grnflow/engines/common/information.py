"""The base of the engines that refine mutual information."""

from pydantic import Field, field_validator

from grnflow.contracts.measure import Measure
from grnflow.core.roles import Roles
from grnflow.engines.common.engine import AnyMeasure, PairEngine


class InformationEngine(PairEngine):
    """Weighs each pair's mutual information against that of its two genes with other genes."""

    measure: AnyMeasure = Field(default="spearman", validate_default=True)
    """Any symmetric measure. A correlation r stands for the information -log(1 - r^2) / 2;
    `mi` estimates it without assuming a shape."""

    @field_validator("measure")
    @classmethod
    def _is_symmetric(cls, measure: Measure) -> Measure:
        if not measure.symmetric:
            raise ValueError(f"{cls.name} needs a symmetric measure, and {measure.name} is not.")
        return measure

    def pairs_measured(self, genes: int, roles: Roles) -> int:
        return super().pairs_measured(genes, roles) + genes * len({*roles.sources, *roles.targets})
