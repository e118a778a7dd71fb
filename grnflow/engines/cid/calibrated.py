"""The calibrated procedure: admit pairs under a correction, keep the direct ones, and walk them."""

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.engines.cid.binned import cid_both_ways
from grnflow.engines.cid.marginal import MarginalTests, sources_in_reach
from grnflow.engines.cid.paths import STEP, Paths, Records, start_genes
from grnflow.engines.cid.prior import favour_held
from grnflow.engines.cid.verdicts import AMBIGUOUS, DIRECT, NOT_SIGNIFICANT, merged, verdicts
from grnflow.engines.cid.walk import walk
from grnflow.engines.common.design_test import DesignTest
from grnflow.engines.common.family import Family
from grnflow.engines.common.job import Job
from grnflow.errors import counted
from grnflow.stats.arrays import Floats, Indices, Labels
from grnflow.stats.dependence import Terms, cosine_terms

_STEP = np.dtype([*STEP, ("p_direct", float)])


def grow_paths(job: Job, layers: int) -> Paths:
    """Find the links around the start genes, and follow them for so many layers."""
    expression, roles, significance, context = job
    terms = cosine_terms(expression.matrix)
    strata = expression.design.strata
    held = np.union1d(roles.sources, start_genes(roles))
    test = DesignTest(strata, terms.values, of_ranks=True, sources=held) if strata else None
    sources = sources_in_reach(job, terms, test, layers)
    tests = MarginalTests(job, Roles(sources, roles.targets), terms, test)
    links, ranking = tests.links()
    links = merged(links)
    q_values = tests.q_values(links)
    outcomes = verdicts(links, q_values, tests.roles, significance.alpha, len(expression.samples))
    kept = np.flatnonzero((outcomes == DIRECT) | (outcomes == AMBIGUOUS))
    ends = links["source"][kept], links["target"][kept]
    steps, followed, stops = walk(*ends, tests.roles, start_genes(roles), layers, _STEP)
    edges, places = np.unique(kept[followed], return_inverse=True)
    pairs = np.column_stack((links["source"], links["target"]))[edges]
    _fill(steps, links[edges], places, terms, cid_both_ways(pairs, expression.matrix, context))
    steps["q_value"] = q_values[edges][places]
    if roles.prior:
        favour_held(ranking, roles.prior)
    _lift(ranking, links[edges], tests.roles)
    left_out = len(sources) < len(roles.sources)
    reach = {"reached": expression.genes[sources].tolist()} if left_out else {}
    _record(links, outcomes, tests.family, tests.terms, context.audit, **reach)
    if ambiguous := int((outcomes[edges] == AMBIGUOUS).sum()):
        context.audit.note(
            "ambiguous",
            f"Not shown to be direct: {ambiguous:,} of {counted(len(edges), 'edge')}, which "
            f"another source would explain as well (p_direct above {significance.alpha:g}).",
        )
    table = _table(links, q_values, outcomes, expression.genes)
    return Paths(steps, stops, ranking, _why_empty(links, outcomes, tests.family), {"links": table})


def _fill(steps: Records, edges: Records, places: Indices, terms: Terms, cids: Floats) -> None:
    """Give each step the evidence of the edge that it follows."""
    links = edges[places]
    for name in "score", "p_value", "p_direct":
        steps[name] = links[name]
    steps["sign"] = terms.signs(edges["source"], edges["target"])[places]
    backwards = (steps["near"] != links["source"]).astype(int)
    steps["cid"], steps["cid_reverse"] = cids[places, backwards], cids[places, 1 - backwards]
    steps["leans_back"] = steps["cid_reverse"] > steps["cid"]
    steps["runner_up_source"] = rivals = links["rivals"][:, 0]
    steps["runner_up_target"] = np.where(rivals < 0, -1, links["target"])
    steps["runner_up_score"] = links["rival_score"]
    steps["runner_up_p_value"] = links["rival_p_value"]


def _lift(ranking: Ranking, edges: Records, roles: Roles) -> None:
    """Rank edges above the other pairs, whose scores are at most 1, and first turns above all."""
    for first, second in ("source", "target"), ("target", "source"):
        arcs = edges[roles.allow(edges[first], edges[second])]
        rows = np.searchsorted(ranking.sources, arcs[first])
        columns = np.searchsorted(ranking.targets, arcs[second])
        ranking.scores[rows, columns] += np.where(arcs["turn"] == 1, 2, 1)


def _table(links: Records, q_values: Floats, outcomes: Labels, genes: Labels) -> pd.DataFrame:
    names = np.append(genes, np.array([None]))
    columns = {end: names[links[end]] for end in ("source", "target")}
    columns |= {name: links[name] for name in ("turn", "score", "p_value")}
    columns |= {"q_value": q_values} | {name: links[name] for name in ("p_added", "p_direct")}
    return pd.DataFrame(columns | {"runner_up": names[links["rivals"][:, 0]], "outcome": outcomes})


def _record(
    links: Records, outcomes: Labels, family: Family, terms: Terms, audit: Audit, **facts: list[str]
) -> None:
    alpha, correction = family.significance.alpha, family.significance.correction
    admitted = links["p_value"][outcomes != NOT_SIGNIFICANT]
    threshold = float(admitted.max(initial=family.single_link_alpha))
    audit.record(
        "admission",
        f"Admission took the CID test of {counted(family.tests, 'pair')} at q <= {alpha:g} "
        f"({correction}), which came to p <= {threshold:.2g}. Of the links that targets tried, "
        f"{len(admitted):,} were admitted, {(outcomes == DIRECT).sum():,} were shown to be direct, "
        f"and {(outcomes == AMBIGUOUS).sum():,} were kept though another source would do as well.",
        tests=family.tests,
        alpha=alpha,
        threshold=threshold,
        least_score=terms.least_statistic(threshold),
        **facts,
    )


def _why_empty(links: Records, outcomes: Labels, family: Family) -> str:
    if (outcomes != NOT_SIGNIFICANT).any():
        return (
            "The candidates were lost after admission: some genes are related, but the targets "
            "that a start gene may regulate are better explained by other sources, or by none. "
            "See links.tsv; add start genes, or name fewer genes in roles.sources."
        )
    return f"All were lost at admission. {family.why_none_passed(links['p_value'].min())}"
