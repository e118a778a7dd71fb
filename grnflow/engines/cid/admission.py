"""The calibrated procedure's tests of every source against every target."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np

from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.engines.cid.paths import Records, start_genes
from grnflow.engines.cid.selection import Selection
from grnflow.engines.cid.ties import sharpened
from grnflow.engines.common.family import count_tests, lone_level
from grnflow.errors import counted
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, blocks, pair_keys
from grnflow.stats.corrections import adjust
from grnflow.stats.dependence import Terms

_TASK_TARGETS = 256
_TASK_TERMS = 20_000_000


@dataclass(frozen=True)
class Family:
    """The marginal tests of some sources with some targets, and their correction.

    A pair must pass the chosen correction over all pairs, and Bonferroni's over its target's
    sources. Without the latter, many true links would open the door to an unrelated gene.
    """

    roles: Roles
    significance: Significance

    @property
    def tests(self) -> int:
        return count_tests(self.roles, symmetric=True)

    @property
    def tests_per_target(self) -> int:
        corrected = self.significance.correction != "none"
        return max(1, ceil(self.roles.pairs / len(self.roles.targets))) if corrected else 1

    @property
    def lone_level(self) -> float:
        return lone_level(self.significance, self.tests)

    def q_values(self, links: Records) -> Floats:
        """The links' adjusted p-values. The pairs that are not among them count as failures."""
        keys = pair_keys(links["source"], links["target"])
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        p_values = links["p_value"][firsts]
        overall = adjust(p_values, self.significance.correction, self.tests)
        return np.maximum(overall, np.minimum(p_values * self.tests_per_target, 1))[places]

    def selection(self, terms: Terms, context: Context) -> Selection:
        alpha, permutations = self.significance.alpha, self.significance.permutations
        level = alpha / self.tests_per_target
        terms = sharpened(terms, self.roles, level, permutations, context)
        return Selection(terms, self.roles.sources, level, alpha)


def sources_in_reach(
    terms: Terms, roles: Roles, significance: Significance, context: Context, layers: int
) -> Indices:
    """The start genes, and the sources that a chain of admitted pairs joins to one of them.

    Only these can lie on a path or explain one of its links, so the others cost no power.
    """
    reached = start_genes(roles)
    for layer in range(1, layers + 1):
        if not len(others := np.setdiff1d(roles.sources, reached)):
            break
        family = Family(Roles(reached, others), significance)
        label, shared = f"Admitting layer {layer}", family.selection(terms, context)
        links = np.concatenate(
            list(context.map(label, _first, list(_tasks(others, terms)), shared))
        )
        admitted = links["target"][family.q_values(links) <= significance.alpha]
        context.audit.record(
            "reach",
            f"Layer {layer}: {len(admitted):,} of {counted(len(others), 'other source')} are "
            f"related to the {counted(len(reached), 'source')} reached so far.",
            layer=layer,
            admitted=len(admitted),
        )
        if not len(admitted):
            break
        reached = np.union1d(reached, admitted)
    return reached


def choose_links(selection: Selection, family: Family, context: Context) -> tuple[Records, Ranking]:
    """The links that each target took or ended at, and the marginal statistic of every pair."""
    sources, targets = family.roles.sources, family.roles.targets
    scores, found, done = context.score_matrix(len(sources), len(targets)), [], 0
    tasks = list(_tasks(targets, selection.terms))
    for links, part in context.map("Testing links", _choose, tasks, selection):
        scores[:, done : done + len(part)] = part.T
        done += len(part)
        found.append(links)
    links, limit = np.concatenate(found), family.significance
    later = links["turn"] > 1  # each of these turns is one more chance of a false edge
    links["needed"][later] &= adjust(links["p_added"][later], limit.correction) <= limit.alpha
    return links, Ranking(sources, targets, scores)


def _tasks(targets: Indices, terms: Terms) -> Iterator[Indices]:
    size = min(_TASK_TARGETS, _TASK_TERMS // terms.values[0].size)
    return (targets[block] for block in blocks(len(targets), size))


def _first(targets: Indices, selection: Selection) -> Records:
    return selection.first_links(targets, selection.scan(targets))


def _choose(targets: Indices, selection: Selection) -> tuple[Records, Floats]:
    scores = selection.scan(targets)
    return selection.links(targets, scores), scores
