"""What can be said before a run: whether it can be done, what it can detect, and its cost."""

import math

import numpy as np

from grnflow.contracts.engine import Cost
from grnflow.core.audit import Audit
from grnflow.core.expression import Expression
from grnflow.core.roles import Roles
from grnflow.engines.common.family import Family
from grnflow.engines.common.workload import perturbation_bytes
from grnflow.engines.ggm.constants import MOST_GENES_BELOW, RANDOM_SETS, RESAMPLES
from grnflow.errors import UserError, counted, some
from grnflow.recipe.significance import Significance
from grnflow.stats.arrays import Indices
from grnflow.stats.corrections import significant_ranks

_USUAL_LAYER = 20


def check_roles(expression: Expression, roles: Roles, lifts_targets: bool, audit: Audit) -> None:
    targets = len(roles.targets)
    if targets < 2:
        raise UserError(
            f"roles.targets: ggm looks at pairs of targets, but has {counted(targets, 'target')}. "
            "Add genes of the same pathway, or use the direct engine for a single gene."
        )
    if targets > MOST_GENES_BELOW:
        raise UserError(
            f"roles.targets: ggm takes at most {MOST_GENES_BELOW:,} targets, not {targets:,}. "
            "Name one pathway's genes, or use the direct engine for a whole genome."
        )
    if not len(candidates(roles, lifts_targets)):
        raise UserError(
            "roles.sources: every source is also a target, so no candidate is left. Take the "
            "regulators out of roles.targets."
        )
    both = expression.genes[np.setdiff1d(roles.sources, candidates(roles, lifts_targets))].tolist()
    if both and len(roles.sources) < len(expression.genes):
        message = f"Sources that are also targets stay in the bottom layer: {some(both)}."
        audit.note("sources_among_targets", message, listed=both)


def candidates(roles: Roles, lifts_targets: bool = True) -> Indices:
    """For the first layer. If every target is a source, the list says nothing of which regulate."""
    if lifts_targets and not np.isin(roles.targets, roles.sources).all():
        return roles.sources
    return np.setdiff1d(roles.sources, roles.targets)


def check_power(
    expression: Expression, roles: Roles, significance: Significance, shuffles: bool, audit: Audit
) -> None:
    if shuffles and not significant_ranks(alpha := significance.alpha, significance.permutations):
        raise UserError(
            f"significance.permutations: with {significance.permutations:,}, no p-value can reach "
            f"alpha {alpha:g}. Use at least {math.ceil(1 / alpha):,}, or a larger alpha."
        )
    tests = len(candidates(roles, shuffles)) * len(roles.targets)
    Family(tests, significance).state_power(expression, audit)


def estimate(expression: Expression, roles: Roles, layers: int, shuffles: int) -> Cost:
    """`shuffles` is 0 for the published procedure."""
    (genes, samples), pool = expression.matrix.shape, len(candidates(roles, bool(shuffles)))
    used = pool + len(roles.targets)
    seconds = 1.5e-7 * samples * (used + genes * bool(shuffles))
    per_pair = 3e-11 * samples + 1e-9
    for below in [len(roles.targets)] + [min(_USUAL_LAYER, pool)] * (layers - 1):
        pairs = pool * below
        seconds += 0.05 + 5e-9 * pairs * below
        if shuffles:
            seconds += pool * (shuffles * min(below, samples) + genes) * per_pair
            seconds += RESAMPLES * (2e-9 * used * samples + 1e-8 * pairs)
        else:
            seconds += pairs * (1e-9 * samples + 1.5e-6)
    held = 24 * samples * used + bool(shuffles) * (12 * samples * genes + 12 * RANDOM_SETS * used)
    held += 5e7 + 100 * len(roles.targets) * used + perturbation_bytes(expression)
    return Cost(seconds, held, dense=bool(expression.design.timeline))
