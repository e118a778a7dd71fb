"""What a prior says of a layer: whose targets the genes below are, and which gene is the parent."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, ndtr

from grnflow.core.prior import Prior
from grnflow.engines.common.prior_evidence import Regulons
from grnflow.engines.common.prior_evidence.features import ActivityFeature
from grnflow.engines.ggm.constants import ACTIVITY_WEIGHT, TRANSCRIPT_WEIGHT, TYPICAL_GENES
from grnflow.engines.ggm.layers import Step
from grnflow.engines.ggm.selection import Selection
from grnflow.errors import counted, some
from grnflow.stats.arrays import Floats, Mask, evenly


class Support(NamedTuple):
    """The prior's account of one step. Matrices are the pool x the genes below."""

    held: Mask
    p_values: Floats
    """Of having so many targets below by chance. NaN for a candidate without any prior edge."""
    p_activity: Floats
    """Roughly, of the genes below following its other targets so closely by chance."""
    enriched: Mask
    trust: float

    def apply(self, selection: Selection, p_expression: Floats) -> dict[str, object]:
        """Reorder the selection and revise its edges. Gives the candidates' changed columns.

        The kinds of evidence add up on the scale of -log p, and a candidate that the prior does
        not know gets as much as a typical one that it does. If a candidate is enriched, its
        significant links that the prior holds need beat no leader.
        """
        scores = selection.views.scores
        tails = self.p_values * self.p_activity**ACTIVITY_WEIGHT
        known = -np.log(np.maximum(tails, 1e-300))
        typical = np.nanmedian(known) if np.isfinite(known).any() else 0
        merits = self.trust * np.nan_to_num(known, nan=typical)
        merits -= TRANSCRIPT_WEIGHT * np.log(p_expression)
        selection.order = np.lexsort((-scores, -merits))
        selection.direct |= (
            selection.linked & self.held & self.enriched[:, None] & ~selection.reversed
        )
        return {
            "score": merits,
            "expression_score": scores,
            "prior_targets": self.held.sum(axis=1),
            "p_prior": self.p_values,
            "p_activity": self.p_activity,
        }


class Guide:
    """Called with a step, it gives the support. The prior's genes are the rows of `damped`."""

    def __init__(self, prior: Prior, damped: Floats) -> None:
        self.prior, self.damped = prior, damped
        self.shares = np.diff(prior.strengths.indptr) / (len(damped) - 1)
        self.activity = ActivityFeature(Regulons.of(prior.parts[0]), damped)
        typical = self.activity(evenly(len(damped), TYPICAL_GENES))
        self.means, self.spreads = typical.mean(axis=1), np.maximum(typical.std(axis=1), 1e-9)

    def __call__(self, step: Step, weights: Floats) -> Support:
        """`weights` are those of the genes below."""
        pool, below = step.pool[:, None], step.below
        held, shares = self.prior.holds(pool, below), self.shares[step.pool]
        p_values = np.where(shares > 0, bdtrc(held.sum(axis=1) - 1, len(below), shares), np.nan)
        enriched = p_values * np.count_nonzero(shares) <= step.job.significance.alpha
        if enriched.any():
            names = step.pool_ids[np.argsort(p_values, kind="stable")[: enriched.sum()]].tolist()
            step.job.context.audit.note(
                "prior_enrichment",
                f"For layer {step.number}, the prior gives {counted(len(names), 'candidate')} more "
                f"targets among the genes below than chance would: {some(names)}.",
                genes=names,
            )
        z = (self.activity(below) @ weights - self.means) / self.spreads
        z /= max(float(np.linalg.norm(weights @ self.damped[below])), 1e-9)
        p_activity = np.where(
            shares > 0, ndtr(-z)[self.activity.regulons.places(step.pool)], np.nan
        )
        return Support(held, p_values, p_activity, enriched, self.prior.trust)
