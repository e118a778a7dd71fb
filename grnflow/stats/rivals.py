"""The sources that fit a target as well as the chosen one, by Williams's test (1959)."""

import numpy as np
from scipy.special import stdtrit

from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.compiled import kernel
from grnflow.stats.correlations import residuals
from grnflow.stats.rows import Matrix

LEVEL = 0.025
"""One-sided: how often a source that fits just as well is left out."""


def rival_fits(
    sources: Matrix, chosen: Indices, targets: Floats, given: Indices, samples: float
) -> Floats:
    """Sources x targets: the size of a rival's correlation with the target, and else 0.

    Rows are centred unit vectors. Each target has a `chosen` source, and a row of other sources
    that are `given`, in which -1 stands for none. `samples` is their effective number.
    """
    bases: list[Floats] = []
    for others in given.T[(given >= 0).any(axis=0)]:
        bases.append(residuals(sources[others] * (others >= 0)[:, None], bases))
    own, targets = residuals(sources[chosen], bases), residuals(targets, bases)
    fits = sources @ targets.T
    if not bases:  # many targets have the same source
        distinct, places = np.unique(chosen, return_inverse=True)
        shared = (sources @ sources[distinct].T).take(places, axis=1)
    else:
        shared = sources @ own.T
        left = 1 - sum(np.square(sources @ basis.T) for basis in bases)
        scales = np.sqrt(np.where(left > 1e-4, left, np.inf))
        fits, shared = fits / scales, shared / scales
    freedom = np.maximum(samples - 3 - (given >= 0).sum(axis=1), 1)
    _keep_rivals(fits, shared, np.vecdot(own, targets), freedom, stdtrit(freedom, LEVEL) ** 2)
    fits[chosen, np.arange(len(chosen))] = 0
    return fits


@kernel
def _keep_rivals(
    fits: Floats, shared: Floats, best: Floats, freedom: Floats, limits: Floats
) -> None:
    for s in range(len(fits)):
        for t in range(len(best)):
            a, b = abs(best[t]), abs(fits[s, t])
            c = shared[s, t] if best[t] * fits[s, t] > 0 else -shared[s, t]
            volume = max(1 - a * a - b * b - c * c + 2 * a * b * c, 1e-6)
            variance = 2 * volume / freedom[t] + (a + b) ** 2 * (1 - c) ** 3 / (4 * freedom[t] + 8)
            fits[s, t] = b if b >= a or (a - b) ** 2 * (1 + c) <= limits[t] * variance else 0
