"""A layer by default: candidates scored on damped data, against shuffles and random gene sets."""

import numpy as np
import pandas as pd

from grnflow.engines.common.arrows import Arrows
from grnflow.engines.common.design_test import DesignTest
from grnflow.engines.ggm.chance import (
    find_thresholds,
    random_set_scores,
    reaching,
    shuffled_scores,
    stability,
)
from grnflow.engines.ggm.constants import (
    RANDOM_SETS,
)
from grnflow.engines.ggm.evidence import Evidence
from grnflow.engines.ggm.genes import Genes
from grnflow.engines.ggm.layers import Layer, Step
from grnflow.engines.ggm.prior import Guide
from grnflow.engines.ggm.selection import Selection
from grnflow.engines.ggm.views import best_views
from grnflow.errors import counted
from grnflow.stats.arrays import Indices, Labels
from grnflow.stats.correlations import correlation_p_values


class Calibrated:
    """Called with a step, it gives the layer. A trusted prior covers the real `genes`."""

    def __init__(
        self, genes: Genes, arrows: Arrows, alphas: list[float], lists_triplets: bool
    ) -> None:
        self.genes, self.arrows = genes, arrows
        self.alphas, self.lists_triplets = alphas, lists_triplets
        prior, strata = arrows.prior, arrows.expression.design.strata
        self.guide = Guide(prior, genes.real) if prior and prior.strengths.nnz else None
        self.design_test = DesignTest(strata, genes.measured[:, None]) if strata else None

    def __call__(self, step: Step) -> Layer:
        genes = self.genes
        views, windows = best_views(step, genes, self.design_test)
        shuffled = shuffled_scores(step, genes, views)
        chance = random_set_scores(step, genes, views)
        thresholds, q_links = find_thresholds(step, views, shuffled, chance, len(genes.real))
        selection = Selection(views, thresholds)
        rules = self._orient(step, selection)
        by_chance = reaching(chance, views.scores)
        support = self.guide(step, views.weights) if self.guide else None
        own = support.apply(selection, (1 + by_chance) / (1 + len(chance))) if support else {}
        if len(genes.windows) > 1:
            own["lag"] = windows
        selection.lift_from_below()
        _record_set_aside(step, selection)
        linked_only = np.where(selection.linked, views.correlations, np.nan)
        evidence = Evidence(step, views.below, linked_only, self.alphas)
        candidates = pd.DataFrame(
            {
                "score": views.scores,
                "outcome": selection.outcomes(),
                "p_adjusted": (1 + reaching(shuffled, views.scores)) / (1 + len(shuffled)),
                "by_chance": by_chance / RANDOM_SETS,
                "stability": stability(step, selection),
                "triplets": evidence.counts,
                "targets": selection.linked.sum(axis=1),
            }
            | own
        ).iloc[selection.order]

        def describe(z: Indices, x: Indices) -> dict[str, object]:
            return {
                "directed": rules[z, x] != "none",
                "sign": np.sign(views.correlations[z, x]),
                "p_value": correlation_p_values(views.links[z, x], views.samples - 2),
                "q_value": q_links[z, x],
                "correlation": views.correlations[z, x],
                "damped_correlation": views.damped[z, x],
                "triplets": evidence.tally.counts[z, x],
                "oriented_by": rules[z, x],
            }

        tables = {"beaten": _beaten(step, selection)}
        if self.lists_triplets:
            tables["triplets"] = evidence.table(candidates)
        return Layer(candidates, views.links, selection.direct, describe, _loss(candidates), tables)

    def _orient(self, step: Step, selection: Selection) -> Labels:
        """Rule out the links that are known to point up. Gives what points the others down.

        Roles do, into a target that is no candidate.
        """
        rules = np.full(selection.direct.shape, "roles", object)
        is_open = np.isin(step.below, step.pool) | (step.number > 1)
        z, x = np.nonzero(selection.linked & is_open)
        ways, rules[z, x] = self.arrows(step.pool[z], step.below[x])
        points_up = np.zeros_like(selection.linked)
        points_up[z, x] = ways < 0
        selection.rule_out(points_up)
        return rules


def _beaten(step: Step, selection: Selection) -> pd.DataFrame:
    """The contenders' significant links that are no edges, each with the leader that beat it."""
    lost = selection.linked & ~selection.direct & ~selection.reversed & selection.stays_below
    z, x = np.nonzero(lost[selection.contenders])
    z = selection.contenders[z]
    return pd.DataFrame(
        {
            "layer": step.number,
            "source": step.pool_ids[z],
            "target": step.below_ids[x],
            "leader": step.pool_ids[selection.leaders[x]],
            "damped_correlation": selection.views.damped[z, x],
            "partial": selection.partials[z, x],
        }
    )


def _record_set_aside(step: Step, selection: Selection) -> None:
    """The significant links that point up, or into a gene that has left those below."""
    z, x = np.nonzero(selection.reversed[selection.contenders])
    lifted = step.below_ids[~selection.stays_below].tolist()
    if len(z) or lifted:
        sources, targets = step.pool_ids[selection.contenders[z]], step.below_ids[x]
        step.record("set_aside", sources=sources.tolist(), targets=targets.tolist(), lifted=lifted)


def _loss(candidates: pd.DataFrame) -> str:
    lost = candidates["outcome"].value_counts()
    if "downstream" in lost:
        return "The candidates that passed are known to lie downstream of the genes below."
    if unlinked := lost.get("no_link", 0) + lost.get("beaten", 0):
        return (
            f"{counted(unlinked, 'candidate')} followed the genes below as a set, but no link to "
            "a single gene was both significant and direct. More independent samples would help."
        )
    if "not_specific" in lost:
        return (
            f"{counted(lost['not_specific'], 'candidate')} passed the permutation test, but none "
            "follows the genes below more closely than candidates follow random genes. To keep "
            "the best anyway, set engine.layer_size to a number."
        )
    return (
        f"None of {counted(len(candidates), 'candidate')} passed the permutation test (smallest "
        f"adjusted p-value: {candidates['p_adjusted'].min():.3g}). More independent samples, "
        "or fewer candidates, would give it more power."
    )
