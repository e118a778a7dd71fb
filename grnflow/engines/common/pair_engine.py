"""The base of the engines that score every pair with one measure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, PositiveInt, field_validator

from grnflow.contracts.engine import Cost, Engine, Tables
from grnflow.contracts.measure import Correlation, Measure
from grnflow.core.audit import Audit, Event
from grnflow.core.expression import Expression
from grnflow.core.meanings import Meanings
from grnflow.core.network import Network, edge_table, holding
from grnflow.core.roles import Roles
from grnflow.engines.common.design_test import DesignTest
from grnflow.engines.common.discoveries import Discoveries, Pairs
from grnflow.engines.common.family import Family, check_pairs, edge_rule
from grnflow.engines.common.scorer import LEAST_SPARSE_SIDE, Scorer, rank_pairs
from grnflow.engines.common.stored_scores import UNLISTED, is_tested, reaches
from grnflow.engines.common.workload import Workload
from grnflow.errors import counted
from grnflow.measures.correlation import Pearson
from grnflow.recipe.plugin import Registered
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Indices, pair_keys
from grnflow.stats.dependence import Terms, cosine_terms
from grnflow.stats.sparse import Held

AnyMeasure = Annotated[Measure, Registered(Measure)]


class PairEngine(Engine):
    """Measure every pair, rank the pairs by a `Scorer`, and keep the significant ones."""

    uses_design: ClassVar[bool] = True
    requirement: ClassVar[str] = ""
    """What an edge needs besides significance, as a clause: `survives ...`."""
    score_meaning: ClassVar[str] = "The size of the measure, without its sign."

    measure: AnyMeasure
    max_edges: PositiveInt = 1_000_000
    """The most edges to list. If more are significant, those with the smallest p-values are
    listed, and a warning says so. The ranking stays whole."""

    def scorer(self, plain: Scorer, genes: int, roles: Roles, context: Context) -> Scorer:
        """How to rank the pairs of a matrix with so many genes. Default: by the measure alone."""
        return plain

    @property
    def least_score(self) -> float:
        """At which a pair meets the `requirement`."""
        return 1e-30

    def pairs_measured(self, genes: int, roles: Roles) -> int:
        """How often the measure is computed."""
        return roles.unordered_pairs if self.measure.symmetric else roles.pairs

    def infer(
        self, expression: Expression, roles: Roles, significance: Significance, context: Context
    ) -> Network:
        (genes, samples), family = expression.matrix.shape, self._family(roles, significance)
        found = Discoveries(family, self.max_edges)
        matrix: Any = expression.matrix if self.measure.takes_sparse else expression.values
        prepared = self.measure.prepare(matrix)
        test = self._design_test(expression, roles.sources, prepared)
        scorer = Scorer(self.measure, prepared, samples, test)
        if not isinstance(matrix, np.ndarray):
            scorer = replace(scorer, least_side=LEAST_SPARSE_SIDE)
        ranking = rank_pairs(self.scorer(scorer, genes, roles, context), roles, found, context)
        pairs, q_values, cut = found.passed()
        self._record(pairs, cut, family, context.audit)
        if not self.measure.symmetric:  # of two directions that pass, the better is listed
            once = np.sort(np.unique(pair_keys(*pairs[:2]), return_index=True)[1])
            pairs, q_values = pairs.take(once), q_values[once]
        edges = edge_table(
            source=expression.genes[pairs.sources],
            target=expression.genes[pairs.targets],
            directed=~roles.allow(pairs.targets, pairs.sources),
            sign=_signs(pairs, scorer, expression.matrix),
            score=pairs.scores,
            p_value=pairs.p_values,
            q_value=q_values,
            statistic=pairs.measured.astype(float),
        )
        subject = f"pair that {self.requirement.format(self=self)}" if self.requirement else "pair"
        return Network(
            edges, ranking, empty_reason=family.why_none_passed(found.smallest_p_value, subject)
        )

    def significance_defaults(self) -> dict[str, object]:
        return {"alpha": 0.05, "correction": "bh"}

    def check(
        self, expression: Expression, roles: Roles, significance: Significance, audit: Audit
    ) -> None:
        check_pairs(roles)
        samples = len(expression.samples)
        self._family(roles, significance).state_power(
            expression, audit, self.measure.perfect_p_value(samples)
        )

    def cost(self, expression: Expression, roles: Roles, significance: Significance) -> Cost:
        load = Workload.of(expression, self.measure.takes_sparse)
        per_value = 2e-7 if expression.design.strata else 1e-7
        per_pair = 2e-8 + load.width * self.measure.seconds_per_sample
        seconds = 0.3 + per_value * load.genes * load.samples
        seconds += per_pair * self.pairs_measured(load.genes, roles)
        size = load.bytes(16, len(roles.sources)) + 100 * min(self.max_edges, roles.pairs)
        return Cost(seconds, size, 4 * roles.pairs, load.is_dense)

    def methods(self, significance: Significance) -> str:
        return (
            f"Every source was scored against every target with the {self.measure.name} measure. "
            f"{self.measure.headline()} {self._rule(significance)} An edge is directed only where "
            "the genes' roles forbid the reverse."
        )

    def column_meanings(self, significance: Significance) -> Meanings:
        return {
            "score": f"{self.score_meaning} Higher is better.",
            "statistic": f"The {self.measure.name} measure itself. {self.measure.headline()}",
        }

    def explain(self, genes: Sequence[str], tables: Tables, events: Sequence[Event]) -> list[str]:
        rules = [event["message"] for event in events if event["event"] in ("tests", "max_edges")]
        is_lost = len(genes) == 2 and holding(tables["edges"], genes).empty
        if not (is_lost and is_tested(genes, tables)):
            return rules
        failed = "its p-value is too large"
        if self.requirement:
            needs = f"an edge {self.requirement.format(self=self)}, and this pair does not"
            failed = {
                True: failed,
                False: needs,
                None: f"either {failed}, or {needs}. {UNLISTED[:-1]}",
            }[reaches(genes, self.least_score, tables)]
        return [*rules, f"It was lost because {failed}."]

    def _family(self, roles: Roles, significance: Significance) -> Family:
        return Family(
            roles.unordered_pairs if self.measure.symmetric else roles.pairs, significance
        )

    def _design_test(
        self, expression: Expression, sources: Indices, prepared: Any
    ) -> DesignTest | None:
        """On a correlation's own vectors or, for any other measure, on the CID's first terms."""
        if not (strata := expression.design.strata):
            return None
        if not isinstance(measure := self.measure, Correlation):
            terms = prepared if isinstance(prepared, Terms) else cosine_terms(expression.matrix)
            return DesignTest(strata, terms.values, True, sources)
        vectors = prepared[0] if measure.takes_sparse else measure.unit_vectors(expression.values)
        return DesignTest(strata, vectors, not isinstance(measure, Pearson), sources)

    def _rule(self, significance: Significance) -> str:
        also = f"it {self.requirement.format(self=self)}, and " if self.requirement else ""
        return f"A pair is an edge if {also}{edge_rule(significance)}."

    def _record(self, pairs: Pairs, cut: bool, family: Family, audit: Audit) -> None:
        passed, rule = len(pairs.scores), self._rule(family.significance)
        weakest = f" The weakest has p = {pairs.p_values.max():.3g}." if passed else ""
        message = f"{rule} Of {counted(family.tests, 'test')}, {passed:,} passed.{weakest}"
        audit.record("tests", message, tests=family.tests, passed=passed)
        if cut:
            audit.warn(
                "max_edges",
                f"More than {counted(passed, 'pair')} are significant, and only those with the "
                "smallest p-values are listed as edges. Raise engine.max_edges for more.",
            )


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
        return roles.unordered_pairs + genes * len(roles.genes)


def _signs(pairs: Pairs, scorer: Scorer, values: Held) -> Indices:
    """Each pair's sign: the measure's own if it has one, or else that of the CID test."""
    if scorer.measure.signed or not len(pairs.scores):
        return np.sign(pairs.measured).astype(int)
    if isinstance(scorer.genes, Terms):
        return scorer.genes.signs(pairs.sources, pairs.targets, pairs.measured)
    return cosine_terms(values).signs(pairs.sources, pairs.targets)
