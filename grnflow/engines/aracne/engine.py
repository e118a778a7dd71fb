"""The `aracne` engine."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from grnflow.contracts.engine import Cost
from grnflow.core.audit import Audit
from grnflow.core.expression import Expression
from grnflow.core.roles import Roles
from grnflow.engines.aracne.dpi import indirect
from grnflow.engines.common.family import MAX_PAIRS
from grnflow.engines.common.pair_engine import InformationEngine
from grnflow.engines.common.scorer import Scorer, scan_order
from grnflow.errors import UserError
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, Mask

_ROUNDING = 1e-5
"""Links that differ by less are tied, and neither removes the other."""


class Aracne(InformationEngine):
    """Mutual information, less the weakest link of every triangle of genes."""

    name: ClassVar[str] = "aracne"
    score_meaning: ClassVar[str] = (
        "The pair's mutual information; 0 if a third gene has more with both of them."
    )
    citation: ClassVar[str] = (
        "Margolin AA et al. (2006). ARACNE: an algorithm for the reconstruction of gene regulatory "
        "networks in a mammalian cellular context. BMC Bioinformatics 7 (Suppl 1): S7."
    )
    requirement: ClassVar[str] = (
        "survives the data-processing inequality (tolerance {self.tolerance:g}, "
        "intermediates: {self.intermediates})"
    )

    tolerance: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """A link is removed if it is below (1 - tolerance) times both other links of a triangle."""
    intermediates: Literal["all", "sources"] = "all"
    """The genes that may explain a link away: `all` in the matrix, or only the `sources`."""

    def scorer(self, plain: Scorer, genes: int, roles: Roles, context: Context) -> Scorer:
        sources, _ = scan_order(roles)
        thirds = self._thirds(genes, roles)
        links = context.score_matrix(len(sources), len(thirds))
        strips = plain.strips(len(sources), len(thirds))
        results = context.map("Linking sources", _links, strips, plain, sources, thirds)
        for strip, block in zip(strips, results, strict=True):
            links[strip] = block
        return _Pruner(**vars(plain), thirds=thirds, links=links, tolerance=self.tolerance)

    def check(
        self, expression: Expression, roles: Roles, significance: Significance, audit: Audit
    ) -> None:
        super().check(expression, roles, significance, audit)
        if (links := self._link_count(expression, roles)) > MAX_PAIRS:
            raise UserError(
                f"roles: {links:,} links of sources to intermediates are more than the "
                f"{MAX_PAIRS:,} that aracne takes. Name fewer sources, or filter the genes."
            )

    def cost(self, expression: Expression, roles: Roles, significance: Significance) -> Cost:
        cost = super().cost(expression, roles, significance)
        return cost._replace(scores=cost.scores + 4 * self._link_count(expression, roles))

    def _thirds(self, genes: int, roles: Roles) -> Indices:
        return np.arange(genes) if self.intermediates == "all" else roles.sources

    def _link_count(self, expression: Expression, roles: Roles) -> int:
        return len(roles.sources) * len(self._thirds(len(expression.genes), roles))


def _links(strip: slice, scorer: Scorer, sources: Indices, thirds: Indices) -> Floats:
    return scorer.information(sources[strip], thirds)


@dataclass(frozen=True)
class _Pruner(Scorer):
    """Scores a pair by its information, or 0 if a third gene explains it."""

    thirds: Indices
    links: Floats
    """The information of the sources, in the scan's order, with the thirds."""
    tolerance: float

    def rank(self, measured: Floats, sources: Indices, targets: Indices) -> tuple[Floats, Mask]:
        information = self.measure.information(measured)
        limits = information * np.float32((1 + _ROUNDING) / (1 - self.tolerance))
        direct = np.empty(limits.shape, dtype=bool)
        for strip in self.strips(len(targets), len(self.thirds)):
            right = self.information(targets[strip], self.thirds)
            direct[:, strip] = ~indirect(limits[:, strip].copy(), self.links, right)
        return information * direct, direct
