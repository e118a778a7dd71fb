"""The `direct` engine."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from grnflow.contracts.engine import Cost, Engine, Tables
from grnflow.core.audit import Audit, Event
from grnflow.core.expression import Expression
from grnflow.core.meanings import Meanings
from grnflow.core.network import Network, holding
from grnflow.core.rivals import Rivals
from grnflow.core.roles import Roles
from grnflow.engines.common.arrows import Arrows
from grnflow.engines.common.effects import Effects
from grnflow.engines.common.family import Family, check_pairs, edge_rule
from grnflow.engines.common.job import Job
from grnflow.engines.common.prior_evidence import Regulons, trusted_prior, with_prior_column
from grnflow.engines.common.stored_scores import is_tested
from grnflow.engines.direct import constants
from grnflow.engines.direct.cost import estimate
from grnflow.engines.direct.edges import tested_by_perturbation, tested_pairs
from grnflow.engines.direct.meanings import MEANINGS
from grnflow.engines.direct.prior import rank_with_prior
from grnflow.engines.direct.prior_edges import describe_prior_evidence, tested_with_prior
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ranking import Ranked, rank
from grnflow.engines.direct.tables import edge_list, rejected_list
from grnflow.errors import counted
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context

_NO_LEAD = (
    "No source is both significant and clearly ahead of its rivals for any target. Read "
    "leads.tsv, or add conditions that tell the sources apart."
)


class Direct(Engine):
    """Rank every source for every target, genome-wide, putting direct regulation first."""

    name: ClassVar[str] = "direct"
    citation: ClassVar[str] = (
        "After Schaefer J, Strimmer K (2005), Stat Appl Genet Mol Biol 4:32, for shrunken partial "
        "correlations, and George EI, McCulloch RE (1993), JASA 88:881, for Gibbs selection."
    )
    uses_design: ClassVar[bool] = True
    uses_prior: ClassVar[bool] = True

    max_parents: Annotated[int, Field(ge=1, le=constants.MOST_PARENTS)] = 5
    """How many of each target's best-ranked sources are tested for the network. The ranking does
    not depend on it."""
    orient: Literal["roles", "time"] = "roles"
    """With `time`, an edge that roles, perturbations and a prior leave undirected points from the
    gene whose past predicts the other. On real series this is often wrong."""

    def infer(
        self, expression: Expression, roles: Roles, significance: Significance, context: Context
    ) -> Network:
        job = Job(expression, roles, significance, context)
        family = Family(roles.unordered_pairs, significance)
        profiles, effects, prior = Profiles.of(job), Effects.of(expression), trusted_prior(job)
        regulons = Regulons.of(prior.parts[0], prior.trust) if prior else None
        if regulons:
            ranked = rank_with_prior(job, profiles, effects, regulons)
        else:
            ranked = rank(job, profiles, effects)
        _record_model(ranked, profiles, expression, family, context.audit)
        pairs = tested_pairs(job, ranked, self.max_parents, profiles)
        if regulons:
            pairs = tested_with_prior(job, pairs, profiles, regulons, ranked.fit.samples)
        if effects:
            pairs = tested_by_perturbation(pairs, effects)
        pairs["q_value"] = family.q_values(pairs["p_value"].to_numpy())
        is_significant = pairs["q_value"] <= significance.alpha
        passed = is_significant & (pairs["lead"] >= 1)
        arrows = Arrows(expression, effects, prior, self.orient == "time")
        lagged = (profiles.levels, profiles.responses) if profiles.window else None
        rivals = Rivals(expression, roles.sources, lagged)
        edges = edge_list(job, pairs[passed], ranked, profiles, arrows, rivals)
        is_spared = pairs["partial_correlation"].isna()
        reasons = np.where(is_significant | is_spared, "no_lead", "not_significant")
        rejected = rejected_list(pairs.assign(reason=reasons)[~passed], rivals)
        passing = f"Of {family.tests:,} pairs, {len(edges):,} passed."
        context.audit.record("tests", f"{self._rule(significance)} {passing}")
        reason = (
            _NO_LEAD if "no_lead" in reasons else family.why_none_passed(pairs["p_value"].min())
        )
        return Network(
            with_prior_column(edges, job),
            ranked.ranking,
            tables={"rejected": with_prior_column(rejected, job)},
            empty_reason=reason,
        )

    def significance_defaults(self) -> dict[str, object]:
        return {"alpha": 0.05, "correction": "bh"}

    def check(
        self, expression: Expression, roles: Roles, significance: Significance, audit: Audit
    ) -> None:
        check_pairs(roles)
        Family(roles.unordered_pairs, significance).state_power(expression, audit)

    def cost(self, expression: Expression, roles: Roles, significance: Significance) -> Cost:
        return estimate(expression, roles)

    def methods(self, significance: Significance) -> str:
        return (
            "Every source was scored for every target by its ridge partial correlation given the "
            "other sources, after damping the programmes that most genes share, pooled over the "
            f"target and its {constants.NEIGHBOURS} most correlated genes. Sparse networks "
            f"with a prior on hubs were then sampled in Gibbs chains, and each "
            "score was raised by its edge's probability, to the extent that such networks "
            f"explained the genes' co-expression. Where a source was perturbed, its targets' moves "
            f"counted too. {self._rule(significance)} An edge is directed only where roles, a "
            f"perturbation{', the order in time' * (self.orient == 'time')} or a prior decide."
        )

    def column_meanings(self, significance: Significance) -> Meanings:
        return MEANINGS

    def explain(self, genes: Sequence[str], tables: Tables, events: Sequence[Event]) -> list[str]:
        own = list(_pair_tests(genes, tables)) if len(genes) == 2 else []
        return own + [
            event["message"] for event in events if event["event"] in ("lag", "trust", "tests")
        ]

    def _rule(self, significance: Significance) -> str:
        return (
            "A pair is tested in its better-scored direction, if the source is among the target's "
            f"best {self.max_parents}. It is an edge if the two are correlated with the same sign "
            f"alone and given the better-ranked sources, {edge_rule(significance)}, and it clearly "
            "outscores the target's untested sources."
        )


def _record_model(
    ranked: Ranked, profiles: Profiles, expression: Expression, family: Family, audit: Audit
) -> None:
    if expression.design.timeline:
        message = (
            f"A source's mean level over the last {counted(profiles.window, 'time step')} predicts "
            "its targets' change best, so links are scored and tested with that lag."
            if profiles.window
            else "Responses outrun the sampling, so links are scored and tested without a lag."
        )
        audit.note("lag", message, window=profiles.window, methods=message)
    verdict = (
        "A sparse network explains the co-expression, so the ranking favours its edges and hubs"
        if ranked.fit.trust >= 0.5
        else "A sparse network leaves much co-expression unexplained, so the ranking rests mainly "
        "on partial correlations"
    )
    trust, samples = ranked.fit
    message = f"{verdict} (trust {trust:.2f})."
    if not expression.design.strata:  # else the design's test is the stricter
        message += f" The tests count {samples:,} effective samples."
    audit.note("trust", message, trust=trust, effective_samples=samples)
    family.restate_power(samples, constants.STRAIGHT_PENALTY, audit)


def _pair_tests(pair: Sequence[str], tables: Tables) -> Iterator[str]:
    edges, rejected = holding(tables["edges"], pair), holding(tables["rejected"], pair)
    for edge in edges.itertuples():
        yield (
            f"Its partial correlation is {edge.partial_correlation:.2f}, its stability "
            f"{edge.stability:.0%}, and its probability in the sampled networks "
            f"{edge.probability:.0%}."
        )
    for test in rejected.itertuples():
        tested = f"{test.source} was tested for {test.target}"
        numbers = f"p {test.p_value:.2g} and q {test.q_value:.2g}"
        if getattr(test, "reason", "") == "no_lead":
            said = f"{tested} and is significant, with {numbers}"
            if np.isnan(test.partial_correlation):
                said = f"{test.source} is among the best sources for {test.target}"
            yield (
                f"{said}. It was lost because it does not "
                f"stand out from the other sources: it has {test.lead:.0%} of the score needed."
            )
        else:
            yield (
                f"{tested} and failed, with {numbers}. Given any better-ranked sources, their "
                f"partial correlation is {test.partial_correlation:.2f}."
            )
    for table in edges, rejected:
        for effect in table["effect"].dropna() if "effect" in table else ():
            yield f"Perturbing the source moves the target by {abs(effect):.1f} standard errors."
        yield from describe_prior_evidence(table)
    if edges.empty and rejected.empty and is_tested(pair, tables):
        yield "The pair was lost at the ranking: it was not among the best few that are tested."
