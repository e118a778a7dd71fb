"""The views of each gene's values that the engine works on."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from grnflow.engines.common.job import Job
from grnflow.stats.arrays import Floats
from grnflow.stats.correlations import residuals
from grnflow.stats.damping import damp
from grnflow.stats.transforms import normal_scores, unit_rows


class Profiles(NamedTuple):
    """Centred unit rows in float32, genes x samples."""

    levels: Floats
    """The prepared values: what a source acts through."""
    u_shapes: Floats
    """The CID's term cos(2 pi rank / N), less its part along the levels; 0 given two values."""
    responses: Floats
    """The normal scores: how a target responds, with any saturation undone."""
    damped: Floats
    """The sum of levels and responses, with the programmes that most genes share damped."""

    @classmethod
    def of(cls, job: Job) -> "Profiles":
        levels, u_shapes, responses = np.concatenate(job.by_gene(_views, job.expression.values), 1)
        return cls(levels, u_shapes, responses, damp(unit_rows(levels + responses)))


def _views(values: Floats) -> Floats:
    levels, scores = unit_rows(values), normal_scores(values)
    u_shapes = residuals(unit_rows(np.cos(2 * np.pi * ndtr(scores)).round(12)), [levels])
    return np.array([levels, u_shapes, unit_rows(scores)], dtype=np.float32)
