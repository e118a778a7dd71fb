"""The base of the engines that score every pair with one measure."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from pydantic import PositiveInt
from scipy.special import ndtri

from grnflow.contracts.engine import Cost, Engine
from grnflow.contracts.measure import Measure
from grnflow.core.audit import Audit, Event
from grnflow.core.expression import Expression
from grnflow.core.network import Network, edge_table
from grnflow.core.roles import Roles
from grnflow.engines.common.discoveries import Discoveries, Pairs
from grnflow.engines.common.edges import one_way, signs
from grnflow.engines.common.family import check_pairs, count_tests, lone_level
from grnflow.engines.common.scan import Scorer, scan
from grnflow.errors import counted
from grnflow.recipe.plugin import Registered
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context

AnyMeasure = Annotated[Measure, Registered(Measure)]


class PairEngine(Engine):
    """Measure every pair, rank the pairs by a `Scorer`, and keep the significant ones."""

    requirement: ClassVar[str] = ""
    """What an edge needs besides significance, as a clause: `survives ...`."""

    measure: AnyMeasure
    max_edges: PositiveInt = 1_000_000
    """The most edges to list. If more are significant, those with the smallest p-values are
    listed, and a warning says so. Their q-values and the ranking stay as they are."""

    def scorer(self, plain: Scorer, genes: int, roles: Roles, context: Context) -> Scorer:
        """How to rank the pairs of a matrix with so many genes. Default: by the measure alone."""
        return plain

    def pairs_measured(self, genes: int, roles: Roles) -> int:
        """How often the measure is computed."""
        return count_tests(roles, self.measure.symmetric)

    def infer(
        self, expression: Expression, roles: Roles, significance: Significance, context: Context
    ) -> Network:
        genes, samples = expression.values.shape
        tests = count_tests(roles, self.measure.symmetric)
        found = Discoveries(tests, significance, self.max_edges)
        scorer = Scorer(self.measure, self.measure.prepare(expression.values), samples)
        ranking = scan(self.scorer(scorer, genes, roles, context), roles, found, context)
        pairs, q_values, cut = found.passed()
        self._record(pairs, cut, found, context.audit)
        if not self.measure.symmetric:
            pairs, q_values = one_way(pairs, q_values)
        edges = edge_table(
            source=expression.genes[pairs.sources],
            target=expression.genes[pairs.targets],
            directed=~roles.allow(pairs.targets, pairs.sources),
            sign=signs(pairs, scorer, expression.values, context),
            score=pairs.scores,
            p_value=pairs.p_values,
            q_value=q_values,
            statistic=pairs.measured.astype(float),
        )
        return Network(edges, ranking, empty_reason="" if len(edges) else self._why_empty(found))

    def significance_defaults(self) -> dict[str, object]:
        return {"alpha": 0.05, "correction": "bh"}

    def check(
        self, expression: Expression, roles: Roles, significance: Significance, audit: Audit
    ) -> None:
        check_pairs(roles)
        samples, tests = expression.values.shape[1], count_tests(roles, self.measure.symmetric)
        level = lone_level(significance, tests)
        setting = f"With {counted(samples, 'sample')} and {counted(tests, 'test')}"
        if self._perfect_p_value(samples) > level:
            audit.warn(
                "power",
                f"{setting}, not even a perfect link is significant on its own. Use more samples "
                "or fewer genes, or read the ranking as a list of guesses.",
            )
        else:
            r = np.tanh(-ndtri(level / 2) / np.sqrt(max(1, samples - 3)))
            audit.note("power", f"{setting}, a lone link needs a correlation of about {r:.2f}.")

    def cost(self, expression: Expression, roles: Roles, significance: Significance) -> Cost:
        genes, samples = expression.values.shape
        per_pair = 2e-8 + samples * self.measure.seconds_per_sample
        seconds = 0.3 + 1e-7 * genes * samples + per_pair * self.pairs_measured(genes, roles)
        edges = min(self.max_edges, roles.pairs)
        return Cost(seconds, 16 * genes * samples + 4 * roles.pairs + 300 * edges)

    def methods(self, significance: Significance) -> str:
        correction = significance.correction
        corrected = (
            "uncorrected" if correction == "none" else f"corrected ({correction}) over all pairs"
        )
        return (
            f"Every source was scored against every target with the {self.measure.name} measure. "
            f"{self.measure.headline()} A pair is an edge if {self._also}its p-value, {corrected}, "
            f"is at most {significance.alpha:g}. An edge is directed only where the genes' roles "
            "forbid the reverse."
        )

    def explain(
        self, genes: Sequence[str], tables: Mapping[str, pd.DataFrame], events: Sequence[Event]
    ) -> list[str]:
        rules = [event["message"] for event in events if event["event"] in ("tests", "max_edges")]
        return [*rules, "The ranking holds each pair's score, whether or not it is an edge."]

    @property
    def _also(self) -> str:
        return f"it {self.requirement.format(self=self)}, and " if self.requirement else ""

    def _perfect_p_value(self, samples: int) -> float:
        values = ndtri((np.arange(samples) + 0.5) / samples)
        genes, x, y = self.measure.prepare(np.array([values, values])), np.array([0]), np.array([1])
        return float(self.measure.p_values(genes, self.measure.scores(genes, x, y)[0], x, y)[0])

    def _record(self, pairs: Pairs, cut: bool, found: Discoveries, audit: Audit) -> None:
        passed, limit = len(pairs.scores), found.significance
        weakest = f" The weakest has p = {pairs.p_values.max():.3g}." if passed else ""
        audit.record(
            "tests",
            f"A pair is an edge if {self._also}its {self.measure.name} p-value is at most "
            f"{limit.alpha:g} after correction ({limit.correction}) for "
            f"{counted(found.tests, 'test')}. Pairs kept: {passed:,}.{weakest}",
            tests=found.tests,
            passed=passed,
        )
        if cut:
            audit.warn(
                "max_edges",
                f"More than {counted(passed, 'pair')} are significant, and only those with the "
                "smallest p-values are listed as edges. Raise engine.max_edges for more.",
            )

    def _why_empty(self, found: Discoveries) -> str:
        alpha, smallest = found.significance.alpha, found.smallest_p_value
        pair = f"pair that {self.requirement.format(self=self)}" if self.requirement else "pair"
        if smallest > alpha:
            return f"No {pair} has p at most {alpha:g}, even uncorrected. Use more samples."
        return (
            f"No {pair} is significant after the correction for {counted(found.tests, 'test')}: "
            f"the smallest p-value is {smallest:.2g}, and a lone link needs "
            f"{lone_level(found.significance, found.tests):.2g}. Use more samples, name "
            "fewer sources and targets, or read the ranking as a list of guesses."
        )
