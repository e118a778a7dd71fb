"""The views of each gene's values that the engine works on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr

from grnflow.engines.common.effects import unperturbed
from grnflow.engines.common.job import Job
from grnflow.engines.common.lags import best_window, own_pasts
from grnflow.engines.direct import constants
from grnflow.engines.direct.cost import require_room_for_lag
from grnflow.engines.direct.noise import clarity, noise_ratio
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.correlations import residuals
from grnflow.stats.damping import Damped, Programmes, damp, strongest_programmes, usual_ridge
from grnflow.stats.rows import Matrix
from grnflow.stats.sparse import Derived, Held, SparseRows, detected_shares
from grnflow.stats.timeline import Timeline
from grnflow.stats.transforms import normal_scores, unit_rows

_NEGLIGIBLE = 1e-3


class Profiles(NamedTuple):
    """Centred unit rows in float32, genes x samples. The first four show a gene as a source."""

    levels: Matrix
    """The prepared values: what it acts through."""
    u_shapes: Matrix
    """The CID's term cos(2 pi rank / N), less its part along the levels; 0 given two values."""
    scores: Matrix
    """The normal scores, in which any saturation is undone."""
    damped: Matrix
    """The sum of levels and scores, with the programmes that most genes share damped."""
    responses: Matrix
    """As a target: its normal scores, less what any `pasts` say of them."""
    damped_responses: Matrix
    pasts: list[Floats]
    """Orthonormal terms of its own past, if sources act with a lag."""
    programmes: Programmes
    """Those that were damped."""
    detected: Floats | None = None
    """Each gene's share of the samples, if some are mostly undetected."""
    noise: float = 1
    """The `noise_ratio`."""
    present: Floats | None = None
    """With a lag: a target's normal scores, whole."""
    window: int = 0
    """The typical time steps over which they then act."""

    @classmethod
    def of(cls, job: Job) -> "Profiles":
        expression, roles = job.expression, job.roles
        matrix, shares = expression.matrix, detected_shares(expression.matrix)
        levels, u_shapes, scores = _all_views(job, unperturbed(expression))
        noise = noise_ratio(scores, shares)
        damped, programmes = _damped(levels, scores, noise)
        # As a source, a perturbed gene counts everywhere.
        if isinstance(matrix, SparseRows):
            levels, u_shapes = replace(levels, base=matrix), replace(u_shapes, base=matrix)
        elif perturbations := expression.design.perturbations:
            rows = expression.rows(perturbations.genes)
            levels[rows], u_shapes[rows], _ = _views(matrix[rows])
        detected = shares.astype(np.float32).clip(1e-9) if shares.min() < 0.5 else None
        profiles = cls(
            levels, u_shapes, scores, damped, scores, damped, [], programmes, detected, noise
        )
        timeline = expression.design.timeline
        if timeline and (window := best_window(damped, roles.sources, roles.targets, timeline)):
            require_room_for_lag(job)
            return profiles._lagged(timeline, window)
        return profiles

    def _lagged(self, timeline: Timeline, window: int) -> "Profiles":
        """A source acts through its recent level, on what a target's own past leaves open."""
        plain = [view[:] for view in self[:4]]
        levels, u_shapes, scores, damped = (unit_rows(timeline.recent(v, window)) for v in plain)
        present, damped_present = plain[2:]
        pasts = own_pasts(present, timeline)
        changes = residuals(damped_present, own_pasts(damped_present, timeline))
        as_source = levels, residuals(u_shapes, [levels]), scores, damped
        as_target = residuals(present, pasts), changes, pasts
        return Profiles(
            *as_source, *as_target, self.programmes, self.detected, self.noise, present, window
        )


def _damped(levels: Any, scores: Any, noise: float) -> tuple[Matrix, Programmes]:
    """Among noisy genes, the weaker programmes are all that shows of regulons, and are spared."""
    blend, weight = scores, clarity(noise)
    if isinstance(levels, np.ndarray):
        blend = unit_rows(weight * levels + scores)
    elif weight > _NEGLIGIBLE:  # else an atlas is spared a copy
        parts = ((levels.take(at), scores.take(at)) for at in scores.runs())
        sums = (score.plus(level, weight).unit() for level, score in parts)
        blend = scores.with_values((part.values, part.floors) for part in sums)
    programmes, usual = strongest_programmes(blend), usual_ridge(blend, constants.DAMPING)
    ridge = float(np.clip(constants.TREND * programmes.strengths[-1], usual, noise * usual))
    if isinstance(blend, SparseRows):
        return Damped.of(blend, programmes, ridge), programmes
    return damp(blend, programmes, ridge), programmes


def _all_views(job: Job, matrix: Held) -> Sequence[Any]:
    """Levels, U-shapes and scores."""
    if isinstance(matrix, SparseRows):
        return _sparse_views(job, matrix)
    parts = job.by_gene(_views, matrix)
    views, stop = np.empty((3, *matrix.shape), np.float32), len(matrix)
    while parts:  # each is freed as it is copied
        start = stop - parts[-1].shape[1]
        views[:, start:stop], stop = parts.pop(), start
    return list(views)


def _views(values: Floats) -> Floats:
    levels, scores = unit_rows(values), normal_scores(values)
    u_shapes = residuals(unit_rows(np.cos(2 * np.pi * ndtr(scores)).round(12)), [levels])
    return np.array([levels, u_shapes, unit_rows(scores)], dtype=np.float32)


def _sparse_views(job: Job, matrix: SparseRows) -> Sequence[Any]:
    """The same. Only the scores are held; the others are worked out when genes are asked for."""
    parts = job.context.map("Scaling genes", _sparse_scores, matrix.runs(), matrix)
    scores = matrix.with_values(parts)
    return Derived(matrix, SparseRows.unit), Derived(matrix, _sparse_u_shapes), scores


def _sparse_scores(rows: Indices, matrix: SparseRows) -> tuple[Floats, Floats]:
    scores = matrix.take(rows).normal_scores()
    return scores.values, scores.floors


def _sparse_u_shapes(genes: SparseRows) -> SparseRows:
    waves = np.cos(np.pi * np.arange(1, 2 * genes.width) / genes.width)
    levels, shapes = genes.unit(), genes.by_midrank(waves).unit(1e-8)
    return shapes.plus(levels, -shapes.dot(levels)).unit(1e-8)
