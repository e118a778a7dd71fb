"""The views of each gene's values that the engine works on."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from grnflow.engines.common.effects import unperturbed
from grnflow.engines.common.job import Job
from grnflow.engines.common.lags import best_window, own_pasts
from grnflow.engines.direct import constants
from grnflow.engines.direct.rarity import detected_shares
from grnflow.stats.arrays import Floats
from grnflow.stats.correlations import residuals
from grnflow.stats.damping import damp
from grnflow.stats.timeline import Timeline
from grnflow.stats.transforms import normal_scores, unit_rows


class Profiles(NamedTuple):
    """Centred unit rows in float32, genes x samples. The first four show a gene as a source."""

    levels: Floats
    """The prepared values: what it acts through."""
    u_shapes: Floats
    """The CID's term cos(2 pi rank / N), less its part along the levels; 0 given two values."""
    scores: Floats
    """The normal scores, in which any saturation is undone."""
    damped: Floats
    """The sum of levels and scores, with the programmes that most genes share damped."""
    responses: Floats
    """As a target: its normal scores, less what any `pasts` say of them."""
    damped_responses: Floats
    pasts: list[Floats]
    """Orthonormal terms of its own past, if sources act with a lag."""
    detected: Floats | None = None
    """Each gene's share of the samples, if some are mostly undetected."""
    present: Floats | None = None
    """With a lag: a target's normal scores, whole."""
    window: int = 0
    """The typical time steps over which they then act."""

    @classmethod
    def of(cls, job: Job) -> "Profiles":
        expression, roles = job.expression, job.roles
        parts = job.by_gene(_views, unperturbed(expression))
        views, stop = np.empty((3, *expression.values.shape), np.float32), len(expression.values)
        while parts:  # each is freed as it is copied
            start = stop - parts[-1].shape[1]
            views[:, start:stop], stop = parts.pop(), start
        levels, u_shapes, scores = views
        damped = damp(unit_rows(levels + scores), constants.DAMPING)
        if perturbations := expression.design.perturbations:  # as a source, it counts everywhere
            rows = expression.rows(perturbations.genes)
            levels[rows], u_shapes[rows], _ = _views(expression.values[rows])
        detected = detected_shares(expression.values)
        profiles = cls(levels, u_shapes, scores, damped, scores, damped, [], detected)
        timeline = expression.design.timeline
        if timeline and (window := best_window(damped, roles.sources, roles.targets, timeline)):
            return profiles._lagged(timeline, window)
        return profiles

    def _lagged(self, timeline: Timeline, window: int) -> "Profiles":
        """A source acts through its recent level, on what a target's own past leaves open."""
        levels, u_shapes, scores, damped = (
            unit_rows(timeline.recent(view, window)) for view in self[:4]
        )
        pasts = own_pasts(self.scores, timeline)
        changes = residuals(self.damped, own_pasts(self.damped, timeline))
        as_source = levels, residuals(u_shapes, [levels]), scores, damped
        return Profiles(
            *as_source,
            residuals(self.scores, pasts),
            changes,
            pasts,
            self.detected,
            self.scores,
            window,
        )


def _views(values: Floats) -> Floats:
    levels, scores = unit_rows(values), normal_scores(values)
    u_shapes = residuals(unit_rows(np.cos(2 * np.pi * ndtr(scores)).round(12)), [levels])
    return np.array([levels, u_shapes, unit_rows(scores)], dtype=np.float32)
