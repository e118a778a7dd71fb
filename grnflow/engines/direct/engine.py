"""The `direct` engine."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar

import pandas as pd
from pydantic import Field

from grnflow.contracts.engine import Cost, Engine
from grnflow.core.audit import Audit, Event
from grnflow.core.expression import Expression
from grnflow.core.network import Network, edge_table
from grnflow.core.roles import Roles
from grnflow.engines.common.family import check_pairs, count_tests, lone_level
from grnflow.engines.direct.edges import tested_pairs
from grnflow.engines.direct.explain import pair_tests
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ranking import Ranked, modelled_genes, rank
from grnflow.engines.direct.screen import SHORTLIST
from grnflow.engines.direct.sparse import CHAINS
from grnflow.errors import counted
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context
from grnflow.stats.corrections import adjust
from grnflow.stats.correlations import critical_correlation

_FEW_SAMPLES = 20
_REJECTED_COLUMNS = ["source", "target", "score", "p_value", "q_value", "partial_correlation"]


class Direct(Engine):
    """Rank every source for every target, genome-wide, putting direct regulation first."""

    name: ClassVar[str] = "direct"
    citation: ClassVar[str] = (
        "After Schaefer J, Strimmer K (2005), Stat Appl Genet Mol Biol 4:32, for shrunken partial "
        "correlations, and George EI, McCulloch RE (1993), JASA 88:881, for Gibbs selection."
    )

    max_parents: Annotated[int, Field(ge=1, le=20)] = 5
    """How many of each target's best-ranked sources are tested for the network. The ranking does
    not depend on it."""

    def infer(
        self, expression: Expression, roles: Roles, significance: Significance, context: Context
    ) -> Network:
        profiles = Profiles.of(expression.values)
        ranked = rank(profiles, roles, context)
        _record_model(ranked, expression, context.audit)
        pairs = tested_pairs(ranked, self.max_parents, profiles, context)
        tests = count_tests(roles, symmetric=True)
        pairs["q_value"] = adjust(pairs["p_value"].to_numpy(), significance.correction, tests)
        directed = ~roles.allow(pairs["target"].to_numpy(), pairs["source"].to_numpy())
        pairs = pairs.assign(**{end: expression.genes[pairs[end]] for end in ("source", "target")})
        passed = (pairs["q_value"] <= significance.alpha).to_numpy()
        columns = {key: column.to_numpy() for key, column in pairs[passed].items()}
        edges = edge_table(directed=directed[passed], **columns)
        rejected = pairs.loc[~passed, _REJECTED_COLUMNS].reset_index(drop=True)
        context.audit.record(
            "tests", f"{self._rule(significance)} Of {tests:,} pairs, {len(edges):,} passed."
        )
        reason = "" if len(edges) else _why_empty(pairs["p_value"].min(), tests)
        return Network(edges, ranked.ranking, tables={"rejected": rejected}, empty_reason=reason)

    def significance_defaults(self) -> dict[str, object]:
        return {"alpha": 0.05, "correction": "bh"}

    def check(
        self, expression: Expression, roles: Roles, significance: Significance, audit: Audit
    ) -> None:
        check_pairs(roles)
        samples, tests = expression.values.shape[1], count_tests(roles, symmetric=True)
        level = lone_level(significance, tests)
        needed = critical_correlation(level / 2, samples - 2)  # either of two shapes
        message = (
            f"With {counted(samples, 'sample')} and {counted(tests, 'pair')}, a lone link needs a "
            f"correlation of about {needed:.2f}."
        )
        if samples < _FEW_SAMPLES:
            audit.warn("power", f"{message} Read the ranking as a list of guesses.")
        else:
            audit.note("power", message)

    def cost(self, expression: Expression, roles: Roles, significance: Significance) -> Cost:
        genes, samples = expression.values.shape
        sources, targets = len(roles.sources), len(modelled_genes(genes, roles))
        short = min(sources, samples)
        seconds = 0.3 + 1.2e-7 * genes * samples + 6e-11 * short * sources * samples
        seconds += targets * (6e-4 + 6e-7 * samples + sources * (3e-8 + 1e-10 * samples))
        size = 24 * genes * samples + 8 * sources * samples + 4 * roles.pairs
        return Cost(seconds, size + 10 * targets * min(SHORTLIST, sources) ** 2)

    def methods(self, significance: Significance) -> str:
        return (
            "Every source was scored for every target by its ridge partial correlation given the "
            "other sources, after damping the programmes that most genes share. Sparse networks "
            f"with a prior that favours hubs were then sampled in {CHAINS} Gibbs chains, and each "
            "score was raised by its edge's probability, to the extent that such networks "
            f"explained the genes' co-expression. {self._rule(significance)} An edge is directed "
            "only where the genes' roles forbid the reverse."
        )

    def explain(
        self, genes: Sequence[str], tables: Mapping[str, pd.DataFrame], events: Sequence[Event]
    ) -> list[str]:
        own = list(pair_tests(genes, tables)) if len(genes) == 2 else []
        return own + [event["message"] for event in events if event["event"] in ("trust", "tests")]

    def _rule(self, significance: Significance) -> str:
        correction = significance.correction
        corrected = (
            "uncorrected" if correction == "none" else f"corrected ({correction}) over all pairs"
        )
        return (
            "A pair is tested in its better-scored direction, if the source is among the target's "
            f"best {self.max_parents}. It is an edge if the two are correlated with the same sign "
            f"alone and given the better-ranked sources, with a p-value, {corrected}, of at most "
            f"{significance.alpha:g}."
        )


def _record_model(ranked: Ranked, expression: Expression, audit: Audit) -> None:
    if len(ranked.knockouts):
        audit.note(
            "knockouts",
            f"The data look like a knock-out compendium: {counted(len(ranked.knockouts), 'source')}"
            " each fall sharply in one sample. Genes that move in that sample rank higher.",
            genes=expression.genes[ranked.knockouts].tolist(),
        )
    verdict = (
        "A sparse network explains the co-expression, so the ranking favours its edges and hubs"
        if ranked.fit.trust >= 0.5
        else "A sparse network leaves much co-expression unexplained, so the ranking rests mainly "
        "on partial correlations"
    )
    trust, samples = ranked.fit
    message = f"{verdict} (trust {trust:.2f}). The tests count {samples:,} effective samples."
    audit.note("trust", message, trust=trust, effective_samples=samples)


def _why_empty(smallest: float, tests: int) -> str:
    return (
        f"No pair is significant after the correction for {counted(tests, 'test')}: the smallest "
        f"p-value is {smallest:.2g}. Use more samples, name fewer sources and targets, or read the "
        "ranking as a list of guesses."
    )
