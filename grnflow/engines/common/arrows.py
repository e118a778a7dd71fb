"""Which way an edge points, where the roles allow both."""

from dataclasses import dataclass

import numpy as np

from grnflow.core.expression import Expression
from grnflow.core.prior import Prior
from grnflow.engines.common.effects import Effects
from grnflow.engines.common.lags import leads_in_time
from grnflow.stats.arrays import Indices, Labels

TIME_LEAD = 3
"""The standard errors by which one gene's past must predict the other better than the reverse."""


@dataclass(frozen=True)
class Arrows:
    """Called with paired genes, it gives 1 where the first regulates the second, -1 for the
    reverse and 0 if unknown; and for each, the first rule that decided, as in `oriented_by`."""

    expression: Expression
    effects: Effects | None
    prior: Prior | None
    by_time: bool

    @classmethod
    def among(
        cls, whole: Expression, part: Expression, prior: Prior | None, by_time: bool
    ) -> "Arrows":
        """For some of the genes. The others still show how far a perturbation moves any gene."""
        effects = Effects.of(whole)
        return cls(part, effects.among(whole.rows(part.genes)) if effects else None, prior, by_time)

    def __call__(self, first: Indices, second: Indices) -> tuple[Indices, Labels]:
        rules = {"none": np.zeros(len(first), int)}
        if effects := self.effects:
            moves = effects.moves(first, second), effects.moves(second, first)
            rules["perturbation"] = moves[0].astype(int) - moves[1]
        if self.prior:
            rules["prior"] = self.prior.arrows(first, second)
        if self.by_time and self.expression.design.timeline:
            lead = leads_in_time(self.expression, first, second)
            rules["time"] = np.sign(lead).astype(int) * (np.abs(lead) > TIME_LEAD)
        decided = [arrows != 0 for arrows in rules.values()]
        names = np.select(decided, list(rules), "none").astype(object)
        return np.select(decided, list(rules.values())), names
