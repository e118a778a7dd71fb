"""Which genes were deleted, silenced or induced, and in which samples."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from grnflow.stats.arrays import Floats, Indices, Labels, Mask
from grnflow.stats.transforms import robust_spread


@dataclass(frozen=True)
class Perturbations:
    genes: Labels
    """By id, in the order of the matrix."""
    samples: Mask
    """These genes x samples: where each was perturbed."""
    settings: Indices
    """For each sample, the number of those that were treated alike, but for the perturbation."""

    def shifts(self, values: Floats) -> Floats:
        """From these genes' rows: how far each lies from its controls where it was perturbed, in
        their standard deviations. The controls alone set the scale, since they may be the fewer."""
        shifts, sizes = np.zeros(values.shape), np.bincount(self.settings)
        for shift, row, own in zip(shifts, values, self.samples, strict=True):
            left = row - (np.bincount(self.settings, row) / sizes)[self.settings]
            left -= np.median(left[~own])
            controls = left[None, ~own]
            freedom = max(controls.size - 1, 1)
            limit = outlier_reach(freedom) * max(robust_spread(controls)[0], controls.std() / 5)
            spread = np.sqrt(controls.clip(-limit, limit).var() * controls.size / freedom)
            shift[own] = left[own] / max(spread, row.std() / 50)
        return shifts


def outlier_reach(freedom: float) -> float:
    """In robust deviations. A median has a third of the efficiency."""
    return float(stdtrit(freedom / 3, 0.998))
