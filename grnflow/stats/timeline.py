"""The order of the samples in time, and what each one's past looked like."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array

from grnflow.stats.arrays import Floats, Indices

_MOMENTS = 16
"""At which a stretch of the past is read."""
_MEMORY = 4
"""The steps over which a gene's own level is averaged, since one reading of it is noisy."""


@dataclass(frozen=True)
class Timeline:
    """Time points in order, series by series. A sample outside any series is a series of one.

    Time is counted in typical steps, since experimenters sample at the pace of what they study.
    """

    points: Indices
    """Each sample's time point. Replicates share one."""
    steps: Floats
    """For each point, the time since the one before; infinite at the start of a series."""

    @classmethod
    def of(cls, series: Indices, times: Floats) -> "Timeline | None":
        """A time is NaN outside any series. None if no sample follows another."""
        alone = np.isnan(times)
        series = np.where(alone, series.max() + 1 + np.arange(len(times)), series)
        places = np.column_stack([series, np.nan_to_num(times)])
        found, points = np.unique(places, axis=0, return_inverse=True)
        moves = np.diff(found, axis=0, prepend=np.nan)
        steps = np.where(moves[:, 0] == 0, moves[:, 1], np.inf)
        follows = np.isfinite(steps)
        return cls(points.ravel(), steps / np.median(steps[follows])) if follows.any() else None

    def recent(self, values: Floats, window: float) -> Floats:
        """Genes x samples: the mean level over so many steps up to each sample."""
        weights, means = self._window(window), self._means(values)
        own = weights.diagonal()[self.points] * (values - means[:, self.points])
        return np.asarray((means @ weights.T)[:, self.points] + own, values.dtype)

    def histories(self, values: Floats) -> list[Floats]:
        """Twice genes x samples: what is left, at each sample, of the centred level at the point
        before, and of the mean level up to that. Both fade as the step grows."""
        means, left = self._means(values), np.exp(-self.steps)[self.points]
        pasts = means, means @ self._window(_MEMORY).T
        return [np.asarray(past[:, self.points - 1] * left, values.dtype) for past in pasts]

    def _means(self, values: Floats) -> Floats:
        return np.asarray(values @ self._averaging)

    @cached_property
    def _averaging(self) -> csr_array:
        """Samples x points."""
        ones = np.ones(len(self.points)), (np.arange(len(self.points)), self.points)
        return csr_array(ones) @ diags_array(1 / np.bincount(self.points))

    def _window(self, window: float) -> csr_array:
        """Points x points: the weights that average a level, drawn straight from point to point,
        over a window. Before its first point, a series stands still."""
        count, starts = len(self.steps), np.isinf(self.steps)
        clock = np.cumsum(np.where(starts, 1, self.steps))
        began = np.maximum.accumulate(clock * starts)
        ago = window * (np.arange(_MOMENTS)[:, None] + 0.5) / _MOMENTS
        places = np.interp(np.maximum(clock - ago, began), clock, np.arange(count))
        earlier, along = np.divmod(places, 1)
        columns = np.minimum([earlier, earlier + 1], count - 1).astype(np.intp)
        rows = np.broadcast_to(np.arange(count), columns.shape)
        weights = np.ravel([1 - along, along]) / _MOMENTS
        return csr_array((weights, (rows.ravel(), columns.ravel())), (count, count))
