"""A discrete power law, fitted as in Clauset, Shalizi and Newman (2009), SIAM Review 51:661."""

from typing import NamedTuple

import numpy as np
from scipy.special import zeta

from grnflow.stats.arrays import Floats, Indices

_EXPONENTS = np.arange(1.01, 6.005, 0.01)
_LEAST_VALUES, _LEAST_DISTINCT, _MOST_STARTS = 10, 3, 60


class PowerLaw(NamedTuple):
    """P(k) proportional to k^-exponent, for whole k from `start` upwards."""

    exponent: float
    start: int

    def at_least(self, values: Indices) -> Floats:
        """P(K >= value)."""
        return np.asarray(zeta(self.exponent, values) / zeta(self.exponent, self.start))


def at_least(values: Indices) -> tuple[Indices, Floats]:
    """The distinct values, and the share of all values that are at least each."""
    distinct, counts = np.unique(values, return_counts=True)
    return distinct, counts[::-1].cumsum()[::-1] / len(values)


def fit_power_law(values: Indices) -> PowerLaw | None:
    """The likeliest exponent, from the start that gives the least Kolmogorov-Smirnov distance.

    None if no tail is long enough, or falls slowly enough, to be fitted.
    """
    fits = []
    for start in np.unique(values)[: 1 - _LEAST_DISTINCT][:_MOST_STARTS]:
        tail = values[values >= start]
        best = np.argmin(_EXPONENTS * np.log(tail).mean() + np.log(zeta(_EXPONENTS, start)))
        if len(tail) >= _LEAST_VALUES and best < len(_EXPONENTS) - 1:
            law = PowerLaw(float(_EXPONENTS[best]), int(start))
            distinct, shares = at_least(tail)
            gaps = (
                shares - law.at_least(distinct),
                np.append(shares[1:], 0) - law.at_least(distinct + 1),
            )
            fits.append((np.abs(gaps).max(), law))
    return min(fits)[1] if fits else None
