"""What an engine is given, in one piece."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from grnflow.core.expression import Expression
from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.rows import Matrix, taken

R = TypeVar("R")

_TASK_VALUES = 1_000_000


class Job(NamedTuple):
    """The arguments of `Engine.infer`."""

    expression: Expression
    roles: Roles
    significance: Significance
    context: Context

    def restricted(self, rows: Indices) -> "Job":
        """The job on some sorted rows that include all genes with a role."""
        if len(rows) == len(self.expression.genes):
            return self
        expression = replace(
            self.expression,
            matrix=taken(self.expression.matrix, rows),
            genes=self.expression.genes[rows],
        )
        named = {key: np.searchsorted(rows, genes) for key, genes in self.roles.named.items()}
        ends = (np.searchsorted(rows, genes) for genes in (self.roles.sources, self.roles.targets))
        prior = self.roles.prior.among(rows) if self.roles.prior else None
        roles = Roles(next(ends), next(ends), named, prior)
        return self._replace(expression=expression, roles=roles)

    def by_gene(self, transform: Callable[[Floats], R], values: Matrix) -> list[R]:
        """A transform that takes each gene on its own, a block of genes at a time."""
        parts = blocks(len(values), _TASK_VALUES // values.shape[1])
        return list(self.context.map("Scaling genes", _apply, parts, values, transform))


def unrestricted(ranking: Ranking, rows: Indices) -> Ranking:
    """The ranking of a restricted job, in the rows of the whole matrix."""
    return Ranking(rows[ranking.sources], rows[ranking.targets], ranking.scores)


def _apply(rows: slice, values: Matrix, transform: Callable[[Floats], R]) -> R:
    return transform(values[rows])
