"""The cid engine: its keys, and the choice of procedure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import Any, ClassVar, Literal

from pydantic import PositiveInt

from grnflow.contracts.engine import Cost, Engine, Tables
from grnflow.core.audit import Audit, Event
from grnflow.core.expression import Expression
from grnflow.core.meanings import Meanings
from grnflow.core.network import Network
from grnflow.core.rivals import Rivals
from grnflow.core.roles import Roles
from grnflow.engines.cid import calibrated, explanations, limits, meanings, published
from grnflow.engines.cid.assembly import Orient, assemble
from grnflow.engines.cid.trail import record_paths
from grnflow.engines.common.arrows import Arrows
from grnflow.engines.common.job import Job, unrestricted
from grnflow.engines.common.prior_evidence import trusted_prior, with_prior_column
from grnflow.recipe.genes import Genes
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context

_METHODS = {
    "published": (
        "Each step took the gene whose partial coefficient of intrinsic dependence (pCID) with a "
        "source on the path, given the rest of the path, was the most significant in "
        "{permutations:,} permutations of the candidate, until none reached {alpha:g} "
        "(correction: {correction})."
    ),
    "calibrated": (
        "Pairs were admitted at {alpha:g} by a rank-based test of the coefficient of intrinsic "
        "dependence (CID), corrected over all pairs ({correction}); if most genes had many ties, "
        "its null came from up to {permutations:,} permutations. Each target took its most "
        "significant source, then further sources while a conditional test showed that they add "
        "to the others, and they added far more than the median source."
    ),
}
_ORIENTED = {
    "roles": "",
    "asymmetry": ", or else by the asymmetry of the CID",
    "hubs": ", or else away from the gene with at least two more neighbours",
    "time": ", or else away from the gene whose past predicts the other",
}


class Cid(Engine):
    """Paths of dependent genes, linear or not, grown from start genes by the CID."""

    name: ClassVar[str] = "cid"
    citation: ClassVar[str] = (
        "Liu LD et al. (2019). Construction of gene causal regulatory networks using microarray "
        "data with the coefficient of intrinsic dependence. doi:10.1186/s40529-019-0268-8"
    )
    uses_design: ClassVar[bool] = True
    uses_prior: ClassVar[bool] = True

    procedure: Literal["calibrated", "published"] = "calibrated"
    """`calibrated` corrects for multiple testing and tests whether each link is direct.
    `published` is the paper's stepwise pCID, which does neither."""
    start: Genes | None = None
    """The sources that paths grow from. Default: every source."""
    layers: PositiveInt | None = None
    """The greatest distance from a start gene. Default: 3 with `start`, 1 without, and no bound
    for `published`."""
    orient: Orient = "roles"
    """What points an edge that roles, perturbations and a prior leave open: nothing (`roles`), the
    larger or more significant CID (`asymmetry`, the default for `published`), a lead of at least
    two neighbours (`hubs`), or a lead in `time`."""
    stop_at_target_only: bool = False
    """For `published`: end a path once it takes a gene that may not be a source."""
    screen: bool = False
    """For `published`: drop for good the candidates whose plain CID with the start gene is not
    significant."""

    @classmethod
    def expand(cls, value: Any) -> Any:
        if not isinstance(value, Mapping):
            return value
        given = {key: item for key, item in value.items() if item is not None}
        if given.get("procedure") == "published":
            return {"orient": "asymmetry"} | given
        return {"layers": 3 if "start" in given else 1} | given

    def ignored(self) -> dict[str, str]:
        if self.procedure == "published":
            return {}
        return {
            "stop_at_target_only": "calibrated paths never grow on from a gene that is no source",
            "screen": "the calibrated procedure always admits genes by their plain CID test",
        }

    def follows_paper(self) -> bool:
        return self.procedure == "published"

    def significance_defaults(self) -> dict[str, object]:
        correction = "none" if self.procedure == "published" else "bh"
        return {"alpha": 0.05, "correction": correction, "permutations": 1000}

    def gene_lists(self) -> dict[str, Genes]:
        return {} if self.start is None or self.start == "all" else {"start": self.start}

    def infer(
        self, expression: Expression, roles: Roles, significance: Significance, context: Context
    ) -> Network:
        rows = roles.genes  # the others would only cost time
        whole = Job(expression, roles, significance, context)
        job = whole._replace(roles=replace(roles, prior=trusted_prior(whole))).restricted(rows)
        expression, roles = job.expression, job.roles
        if self.procedure == "published":
            paths = published.grow_paths(job, self._rules)
        else:
            paths = calibrated.grow_paths(job, self.layers or 1)
        known = Arrows.among(whole.expression, expression, roles.prior, self.orient == "time")
        edges, table = assemble(paths.steps, expression.genes, roles, known, self.orient)
        if not self.follows_paper():
            edges = Rivals(expression, roles.sources).with_column(edges)
        stops = {expression.genes[start]: reason for start, reason in paths.stops.items()}
        record_paths(table, stops, significance.alpha, context.audit)
        return Network(
            with_prior_column(edges, whole),
            unrestricted(paths.ranking, rows),
            tables={"paths": table, **paths.tables},
            empty_reason=paths.empty_reason,
            starts=expression.genes[roles.named.get("start", [])].tolist(),
            support="paths" if edges["layer"].max() > 1 else "",
        )

    def check(
        self, expression: Expression, roles: Roles, significance: Significance, audit: Audit
    ) -> None:
        limits.check_roles(expression, roles)
        job = expression, roles, significance
        if self.procedure == "published":
            limits.check_published(*job, self._rules, audit)
        else:
            limits.check_calibrated(*job, self.layers or 1, audit)

    def cost(self, expression: Expression, roles: Roles, significance: Significance) -> Cost:
        if self.procedure == "published":
            return limits.published_cost(len(expression.samples), roles, significance, self._rules)
        return limits.calibrated_cost(expression, roles, self.layers or 1)

    def methods(self, significance: Significance) -> str:
        origin = "each start gene" if self.gene_lists() else "every source"
        reach = f", to a distance of {self.layers}" if self.layers else ""
        known = "" if self.follows_paper() else " and any perturbations or prior"
        sentences = [
            f"Paths were grown from {origin}{reach}.",
            _METHODS[self.procedure].format(**dict(significance)),
            self.screen and "Genes without a significant CID with the start gene were dropped.",
            self.stop_at_target_only and "A path ended at a gene that may not be a source.",
            f"Edges were oriented by the genes' roles{known}{_ORIENTED[self.orient]}.",
        ]
        return " ".join(sentence for sentence in sentences if sentence)

    def column_meanings(self, significance: Significance) -> Meanings:
        if self.follows_paper():
            return meanings.published(significance.permutations)
        return meanings.CALIBRATED

    def explain(self, genes: Sequence[str], tables: Tables, events: Sequence[Event]) -> list[str]:
        if self.procedure == "published":
            tests = explanations.published_losses(genes, tables, events, self._rules.layers)
        else:
            tests = explanations.calibrated_tests(genes, tables, events)
        return [*explanations.on_paths(genes, tables, events), *tests]

    @property
    def _rules(self) -> published.Rules:
        return published.Rules(self.layers or inf, self.stop_at_target_only, self.screen)
