"""The `direct` engine."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from grnflow.contracts.engine import Cost, Engine, Tables
from grnflow.core.audit import Audit, Event
from grnflow.core.expression import Expression
from grnflow.core.network import Network, edge_table, holding
from grnflow.core.roles import Roles
from grnflow.engines.common.family import Family, check_pairs, edge_rule
from grnflow.engines.common.job import Job
from grnflow.engines.common.prior_evidence import Regulons, trusted_prior, with_prior_column
from grnflow.engines.direct import constants
from grnflow.engines.direct.edges import tested_pairs
from grnflow.engines.direct.prior import rank_with_prior
from grnflow.engines.direct.prior_edges import describe_prior_evidence, tested_with_prior
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ranking import Ranked, rank
from grnflow.errors import counted
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context

_REJECTED_COLUMNS = ["source", "target", "score", "p_value", "q_value", "partial_correlation"]
_REJECTED_COLUMNS += ["expression_factor", "activity_correlation"]  # under a prior


class Direct(Engine):
    """Rank every source for every target, genome-wide, putting direct regulation first."""

    name: ClassVar[str] = "direct"
    citation: ClassVar[str] = (
        "After Schaefer J, Strimmer K (2005), Stat Appl Genet Mol Biol 4:32, for shrunken partial "
        "correlations, and George EI, McCulloch RE (1993), JASA 88:881, for Gibbs selection."
    )
    uses_design: ClassVar[bool] = True
    uses_prior: ClassVar[bool] = True

    max_parents: Annotated[int, Field(ge=1, le=20)] = 5
    """How many of each target's best-ranked sources are tested for the network. The ranking does
    not depend on it."""

    def infer(
        self, expression: Expression, roles: Roles, significance: Significance, context: Context
    ) -> Network:
        job, family = (
            Job(expression, roles, significance, context),
            Family(roles.unordered_pairs, significance),
        )
        profiles = Profiles.of(job)
        prior = trusted_prior(job)
        regulons = Regulons.of(prior.parts[0], prior.trust) if prior else None
        ranked = rank_with_prior(job, profiles, regulons) if regulons else rank(job, profiles)
        _record_model(ranked, expression, family, context.audit)
        pairs = tested_pairs(job, ranked, self.max_parents, profiles)
        if regulons:
            pairs = tested_with_prior(job, pairs, profiles, regulons, ranked.fit.samples)
        pairs["q_value"] = family.q_values(pairs["p_value"].to_numpy())
        sources, targets = pairs["source"].to_numpy(), pairs["target"].to_numpy()
        directed = ~roles.allow(targets, sources)
        if prior:
            directed |= prior.arrows(sources, targets) > 0
        pairs = pairs.assign(**{end: expression.genes[pairs[end]] for end in ("source", "target")})
        passed = (pairs["q_value"] <= significance.alpha).to_numpy()
        columns = {key: column.to_numpy() for key, column in pairs[passed].items()}
        edges = edge_table(directed=directed[passed], **columns)
        rejected = pairs[~passed].filter(_REJECTED_COLUMNS).reset_index(drop=True)
        edges, rejected = with_prior_column(edges, job), with_prior_column(rejected, job)
        passing = f"Of {family.tests:,} pairs, {len(edges):,} passed."
        context.audit.record("tests", f"{self._rule(significance)} {passing}")
        reason = family.why_none_passed(pairs["p_value"].min())
        return Network(edges, ranked.ranking, tables={"rejected": rejected}, empty_reason=reason)

    def significance_defaults(self) -> dict[str, object]:
        return {"alpha": 0.05, "correction": "bh"}

    def check(
        self, expression: Expression, roles: Roles, significance: Significance, audit: Audit
    ) -> None:
        check_pairs(roles)
        Family(roles.unordered_pairs, significance).state_power(expression, audit)

    def cost(self, expression: Expression, roles: Roles, significance: Significance) -> Cost:
        genes, samples = expression.values.shape
        sources, targets = (
            len(roles.sources),
            min(genes, len(roles.targets) + constants.BACKGROUND_GENES),
        )
        short = min(sources, samples)
        seconds = 0.3 + 1.2e-7 * genes * samples + 6e-11 * short * sources * samples
        seconds += targets * (6e-4 + 6e-7 * samples + sources * (3e-8 + 1e-10 * samples))
        size = 24 * genes * samples + 8 * sources * samples
        if roles.prior:  # each gene's neighbours among all, and a second matrix of scores
            seconds += 0.5 + targets * (3e-4 + 2e-8 * genes + 1e-7 * sources)
            size += 4 * roles.pairs + 40 * min(constants.FITTED_PAIRS, sources * genes)
        return Cost(
            seconds, size + 10 * targets * min(constants.SHORTLIST, sources) ** 2, 4 * roles.pairs
        )

    def methods(self, significance: Significance) -> str:
        return (
            "Every source was scored for every target by its ridge partial correlation given the "
            "other sources, after damping the programmes that most genes share. Sparse networks "
            f"with a prior on hubs were then sampled in {constants.CHAINS} Gibbs chains, and each "
            "score was raised by its edge's probability, to the extent that such networks "
            f"explained the genes' co-expression. {self._rule(significance)} An edge is directed "
            "only where the genes' roles forbid the reverse."
        )

    def explain(self, genes: Sequence[str], tables: Tables, events: Sequence[Event]) -> list[str]:
        own = list(_pair_tests(genes, tables)) if len(genes) == 2 else []
        return own + [event["message"] for event in events if event["event"] in ("trust", "tests")]

    def _rule(self, significance: Significance) -> str:
        return (
            "A pair is tested in its better-scored direction, if the source is among the target's "
            f"best {self.max_parents}. It is an edge if the two are correlated with the same sign "
            f"alone and given the better-ranked sources, and {edge_rule(significance)}."
        )


def _record_model(ranked: Ranked, expression: Expression, family: Family, audit: Audit) -> None:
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
    message = f"{verdict} (trust {trust:.2f})."
    if not expression.design.strata:  # else the design's test is the stricter
        message += f" The tests count {samples:,} effective samples."
    audit.note("trust", message, trust=trust, effective_samples=samples)
    family.restate_power(samples, constants.STRAIGHT_PENALTY, audit)


def _pair_tests(pair: Sequence[str], tables: Tables) -> Iterator[str]:
    edges, rejected = holding(tables["edges"], pair), holding(tables["rejected"], pair)
    for edge in edges.itertuples():
        yield (
            f"Its partial correlation is {edge.partial_correlation:.2f}. It holds in "
            f"{edge.stability:.0%} of random halves of the samples, and {edge.probability:.0%} of "
            "the sampled networks have it in this direction."
        )
    for test in rejected.itertuples():
        yield (
            f"{test.source} was tested for {test.target} and failed, with p {test.p_value:.2g} and "
            f"q {test.q_value:.2g}. Given any better-ranked sources, their partial correlation is "
            f"{test.partial_correlation:.2f}."
        )
    for tested in edges, rejected:
        yield from describe_prior_evidence(tested)
    if edges.empty and rejected.empty:
        yield "The pair was lost at the ranking: it was not among the best few that are tested."
