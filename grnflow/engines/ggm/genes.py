"""The vectors that calibrated layers work on: each gene's, and in a time course, those of each
candidate's accumulated level, which is how a regulator that leads its pathway shows."""

from typing import NamedTuple

import numpy as np

from grnflow.engines.common.job import Job
from grnflow.engines.ggm.constants import LAG_WINDOWS
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.damping import damp, robust_profiles
from grnflow.stats.rows import Matrix
from grnflow.stats.tails import Shapes, correlation_shapes
from grnflow.stats.transforms import unit_rows


class Genes(NamedTuple):
    """Unit rows. In `measured`, the job's genes are followed by a copy for each further window."""

    measured: Floats
    shapes: Shapes
    damped: Floats
    """The job's genes, then some without a role, then the copies."""
    windows: tuple[int, ...]
    """In typical time steps, from 0."""
    size: int
    """The number of the job's genes."""

    @classmethod
    def of(cls, job: Job, measured: Floats, others: Matrix) -> "Genes":
        parts = job.by_gene(_profiles, job.expression.matrix) + job.by_gene(_profiles, others)
        profiles, count = np.concatenate(parts), len(measured)
        lags: tuple[int, ...] = ()
        if timeline := job.expression.design.timeline:
            lags = LAG_WINDOWS
            measured, profiles = (
                np.vstack([view, *(unit_rows(timeline.recent(view[:count], lag)) for lag in lags)])
                for view in (measured, profiles)
            )
        shapes = zip(*job.by_gene(correlation_shapes, measured), strict=True)
        return cls(
            measured, Shapes(*map(np.concatenate, shapes)), damp(profiles), (0, *lags), count
        )

    @property
    def real(self) -> Floats:
        """The damped rows that are no copies."""
        return self.damped[: len(self.damped) - len(self.measured) + self.size]

    def versions(self, genes: Indices) -> tuple[Indices, Indices]:
        """Windows x genes: their rows in `measured`, and in `damped`."""
        rows = genes + self.size * np.arange(len(self.windows))[:, None]
        return rows, rows + (rows >= self.size) * (len(self.real) - self.size)


def _profiles(values: Floats) -> Floats:
    return robust_profiles(values).astype(np.float32)
