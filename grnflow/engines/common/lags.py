"""In a time course: how far back a source's level acts on its targets, as the data show it."""

import numpy as np

from grnflow.core.expression import Expression
from grnflow.stats.arrays import Floats, Indices, blocks, evenly, same_genes
from grnflow.stats.correlations import residuals
from grnflow.stats.damping import robust_profiles
from grnflow.stats.rows import Matrix
from grnflow.stats.timeline import Timeline
from grnflow.stats.transforms import unit_rows

WINDOWS = 0, 1, 2, 4
"""In typical steps. Where responses outrun the sampling, none fits best."""
_TRIED_GENES, _BLOCK_VALUES = 500, 500_000


def own_pasts(profiles: Floats, timeline: Timeline) -> list[Floats]:
    """Orthonormal rows for each gene, which span what its own past says of it."""
    bases: list[Floats] = []
    for history in timeline.histories(profiles):
        bases.append(residuals(unit_rows(history), bases))
    return bases


def given_pasts(products: Floats, sources: Matrix, pasts: list[Floats]) -> Floats:
    """Targets x sources: products with what the targets' pasts leave, as partial correlations."""
    shared = sum(np.square(past @ sources.T) for past in pasts)
    return products / np.sqrt(np.maximum(1 - shared, 1e-3), dtype=products.dtype)


def best_window(damped: Matrix, sources: Indices, targets: Indices, timeline: Timeline) -> int:
    """The one over which a target's best source adds most to the target's own past."""
    sources, targets = (rows[evenly(len(rows), _TRIED_GENES)] for rows in (sources, targets))
    pasts = own_pasts(damped[targets], timeline)
    changes, fits = residuals(damped[targets], pasts), []
    for window in WINDOWS:
        acting = unit_rows(timeline.recent(damped[sources], window))
        partials = given_pasts(changes @ acting.T, acting, pasts)
        partials[same_genes(targets, sources)] = 0
        fits.append(np.square(partials).max(axis=1).mean())
    return WINDOWS[int(np.argmax(fits))]


def leads_in_time(expression: Expression, first: Indices, second: Indices) -> Floats:
    """For paired genes, in standard errors: how much better the first's last level predicts the
    second's change than the reverse."""
    timeline, samples = expression.design.timeline, len(expression.samples)
    assert timeline
    leads = [np.empty(0)]
    for block in blocks(len(first), _BLOCK_VALUES // samples):
        profiles = [robust_profiles(expression.matrix[end[block]]) for end in (first, second)]
        pasts = [own_pasts(profile, timeline) for profile in profiles]
        forward, backward = (
            np.abs(np.vecdot(residuals(pasts[a][0], pasts[b]), residuals(profiles[b], pasts[b])))
            for a, b in ((0, 1), (1, 0))
        )
        leads.append(np.arctanh(forward.clip(max=0.99)) - np.arctanh(backward.clip(max=0.99)))
    return np.concatenate(leads) * np.sqrt(np.isfinite(timeline.steps[timeline.points]).sum())
