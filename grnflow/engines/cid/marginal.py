"""The calibrated procedure's marginal tests: every source against every target."""

from math import ceil, prod

import numpy as np

from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.engines.cid.parents import ParentChoice
from grnflow.engines.cid.paths import Records, start_genes
from grnflow.engines.cid.ties import sharpened
from grnflow.engines.common.design_test import DesignTest
from grnflow.engines.common.family import Family
from grnflow.engines.common.job import Job
from grnflow.engines.common.scan import scan
from grnflow.errors import counted
from grnflow.stats.arrays import Floats, Indices, blocks, pair_keys, same_genes
from grnflow.stats.corrections import adjust
from grnflow.stats.dependence import Terms

_TASK_TARGETS = 256
_TASK_TERMS = 20_000_000


class MarginalTests:
    """The tests of some sources with some targets, and their correction.

    A pair must pass the chosen correction over all pairs, and Bonferroni's over its target's
    sources. Without the latter, many true links would open the door to an unrelated gene.
    """

    def __init__(self, job: Job, roles: Roles, terms: Terms, test: DesignTest | None) -> None:
        self.roles, self.context, limits = roles, job.context, job.significance
        self.family = Family(roles.unordered_pairs, limits)
        self.per_target = max(
            1, ceil(roles.pairs / len(roles.targets)) * (limits.correction != "none")
        )
        level = limits.alpha / self.per_target
        self.terms = sharpened(job, terms, roles, level)
        self._choice = ParentChoice(
            self.terms, roles.sources, level, limits.alpha, test, job.roles.prior
        )

    def q_values(self, links: Records) -> Floats:
        """The links' adjusted p-values. The pairs that are not among them count as failures."""
        keys = pair_keys(links["source"], links["target"])
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        p_values = links["p_value"][firsts]
        own = np.minimum(p_values * self.per_target, 1)
        return np.maximum(self.family.q_values(p_values), own)[places]

    def links(self, first_only: bool = False) -> tuple[Records, Ranking]:
        """The links that each target took or ended at, and the statistic of every pair."""
        sources, targets, limits = self.roles.sources, self.roles.targets, self.family.significance
        size = min(_TASK_TARGETS, _TASK_TERMS // prod(self.terms.values.shape[1:]))
        strips = [targets[block] for block in blocks(len(targets), size)]
        found: list[Records] = []
        shape, shared = (len(sources), len(targets)), (self._choice, first_only)
        scores = scan(self.context, shape, _choose, strips, shared, found.append)
        links = np.concatenate(found)
        later = links["turn"] > 1  # each of these turns is one more chance of a false edge
        links["needed"][later] &= adjust(links["p_added"][later], limits.correction) <= limits.alpha
        return links, Ranking(sources, targets, scores)


def sources_in_reach(job: Job, terms: Terms, test: DesignTest | None, layers: int) -> Indices:
    """The start genes, and the sources that a chain of admitted pairs joins to one of them.

    Only these can lie on a path or explain one of its links, so the others cost no power.
    """
    reached = start_genes(job.roles)
    for layer in range(1, layers + 1):
        if not len(others := np.setdiff1d(job.roles.sources, reached)):
            break
        tests = MarginalTests(job, Roles(reached, others), terms, test)
        links, _ = tests.links(first_only=True)
        admitted = links["target"][tests.q_values(links) <= job.significance.alpha]
        message = (
            f"Layer {layer}: {len(admitted):,} of {counted(len(others), 'other source')} are "
            f"related to the {counted(len(reached), 'source')} reached so far."
        )
        job.context.audit.record("reach", message, layer=layer, admitted=len(admitted))
        if not len(admitted):
            break
        reached = np.union1d(reached, admitted)
    return reached


def _choose(targets: Indices, choice: ParentChoice, first_only: bool) -> tuple[Floats, Records]:
    scores = choice.terms.statistic(targets, choice.sources)
    scores[same_genes(targets, choice.sources)] = -1
    return scores.T, (choice.first_links if first_only else choice.links)(targets, scores)
