"""The contract of an inference engine."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from grnflow.contracts.plugin import Plugin
from grnflow.runtime.machine import stays_in_memory

if TYPE_CHECKING:
    import pandas as pd

    from grnflow.core.audit import Audit, Event
    from grnflow.core.expression import Expression
    from grnflow.core.meanings import Meanings
    from grnflow.core.network import Network
    from grnflow.core.roles import Roles
    from grnflow.recipe.genes import Genes
    from grnflow.recipe.significance import Significance
    from grnflow.runtime.context import Context

Tables = Mapping[str, "pd.DataFrame"]


class Cost(NamedTuple):
    """What inference is expected to take on one core, beyond the matrix itself."""

    seconds: float
    bytes: float
    scores: float = 0
    """The further bytes of any `Context.score_matrix`, which go to disk if they are many."""
    dense: bool = True
    """Whether it reads `expression.values`, which makes a dense copy of a sparse matrix."""

    def memory(self, budget: int) -> float:
        """The bytes that stay in memory under a budget."""
        return self.bytes + self.scores * stays_in_memory(self.scores, budget)

    def with_matrix(self, expression: Expression, budget: int) -> float:
        """The same, and the bytes of the matrix."""
        matrix = expression.matrix
        copied = self.dense and not isinstance(matrix, np.ndarray)
        return self.memory(budget) + matrix.nbytes + copied * 8 * len(matrix) * matrix.shape[1]


class Engine(Plugin):
    """A name, a citation, parameters as pydantic fields, and `infer`. The rest is optional."""

    kind: ClassVar[str] = "engine"
    needs_targets: ClassVar[bool] = False
    """Whether `roles.targets` must name some genes, not all."""
    layered: ClassVar[bool] = False
    """Whether the network is a stack of layers above the targets, and is drawn as one."""
    uses_design: ClassVar[bool] = False
    """Whether its tests respect `expression.design`. If not, and the samples are not independent,
    a run warns of it and sets its p-values aside."""
    uses_prior: ClassVar[bool] = False
    """Whether it reads `roles.prior`. If not, a recipe that gives one is told so."""

    @abstractmethod
    def infer(
        self, expression: Expression, roles: Roles, significance: Significance, context: Context
    ) -> Network:
        """Infer the network. The result may depend on the values and the seed, and no more."""

    def significance_defaults(self) -> dict[str, object]:
        """The `significance` keys that this engine uses, with their defaults."""
        return {"alpha": 0.05, "correction": "bh", "permutations": 1000}

    def follows_paper(self) -> bool:
        """Whether it is set to repeat a published procedure, which ignores design and prior."""
        return False

    def gene_lists(self) -> dict[str, Genes]:
        """Parameters that name genes. Each arrives resolved, under its key in `roles.named`."""
        return {}

    def check(
        self, expression: Expression, roles: Roles, significance: Significance, audit: Audit
    ) -> None:
        """Before any computing, refuse a job that cannot be done, and say what it can detect."""

    def cost(self, expression: Expression, roles: Roles, significance: Significance) -> Cost | None:
        """The expected time and memory, within a factor of three."""
        return None

    def methods(self, significance: Significance) -> str:
        """A few sentences for a paper's methods section: what was done, with which parameters.

        The paragraph also quotes the fact `methods` of any audit event: a threshold, say.
        """
        return f"The network was inferred with the {self.name} engine. {self.headline()}"

    def methods_citations(self) -> list[str]:
        """The sources of what `methods` describes."""
        return [self.citation]

    def column_meanings(self, significance: Significance) -> Meanings:
        """What its score and its own columns mean, in a sentence or two for a biologist.

        A key is `column` or `table.column`. A `Meaning` also explains a column's values.
        """
        return {}

    def explain(self, genes: Sequence[str], tables: Tables, events: Sequence[Event]) -> list[str]:
        """Sentences on the tests that a gene or a pair passed or failed, and on what beat it.

        `tables` holds a stored result's tables by stem (`edges`, `regulators`, `ranking`,
        `paths`...), and `events` its audit log.
        """
        return []
