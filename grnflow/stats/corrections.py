"""Corrections for multiple testing, for families too large to hold."""

from collections.abc import Callable

import numpy as np
from scipy.special import digamma, erfc

from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.compiled import kernel

# Across a bin, a p-value below 0.05 changes by about 0.2%. The last bin holds those below 1e-224.
_BINS_PER_UNIT = 256
BINS = 1024 * _BINS_PER_UNIT


def adjust(
    p_values: Floats, correction: str, tests: int | None = None, repeats: Indices | None = None
) -> Floats:
    """Adjusted p-values by `bh`, `by`, `holm`, `bonferroni` or `none`.

    `p_values` may be just the smallest of a family of `tests`. If they include all those up to
    alpha, every adjusted value up to alpha is exact, and the others are upper bounds.
    `repeats` says for how many of the `tests` each p-value stands.
    """
    p_values = np.asarray(p_values, dtype=float)
    tests = p_values.size if tests is None else tests
    if correction in ("none", "bonferroni"):
        return np.minimum(p_values * (1 if correction == "none" else tests), 1)
    order = np.argsort(p_values, axis=None)
    ordered = p_values.ravel()[order]
    shared = 1 if repeats is None else repeats[order]
    ranks = np.cumsum(np.broadcast_to(shared, ordered.shape))
    if correction == "holm":
        ordered = np.maximum.accumulate(ordered * (tests - ranks + shared))
    else:
        dependence = {"bh": 1, "by": digamma(tests + 1) + np.euler_gamma}[correction]
        ordered = np.minimum.accumulate((ordered * (dependence * tests) / ranks)[::-1])[::-1]
    adjusted = np.empty(p_values.size)
    adjusted[order] = np.minimum(ordered, 1)
    return adjusted.reshape(p_values.shape)


def significant_ranks(alpha: float, permutations: int) -> int:
    """How many of the top places among a value and its permuted ones have p at most `alpha`."""
    return int(alpha * (permutations + 1) + 1e-9)


def chi_square_p_values(statistics: Floats) -> Floats:
    """For one degree of freedom."""
    return erfc(np.sqrt(statistics / 2))


@kernel
def count_bins(statistics: Floats, counts: Indices) -> None:
    """Add chi-square statistics, whatever their sign, to a histogram of `BINS` bins."""
    for statistic in statistics:
        counts[np.uint32(min(abs(statistic) * _BINS_PER_UNIT, BINS - 1))] += 1


class BinnedTests:
    """Chi-square tests that are known only by their histogram."""

    def __init__(self, histogram: Indices, correction: str) -> None:
        bins = np.flatnonzero(histogram)
        self.floors, self.counts = bins / _BINS_PER_UNIT, histogram[bins]
        self.size, self.correction = int(histogram.sum()), correction

    def cutoff(
        self, alpha: float, fetch: Callable[[float, float], tuple[Floats, Indices]]
    ) -> float:
        """The least statistic that passes, exactly; infinite if none does.

        Only the bins around it need their values: `fetch(low, high)` gives those, with counts.
        """
        floors, counts = self.floors, self.counts
        ceilings = np.where(floors * _BINS_PER_UNIT < BINS - 1, floors + 1 / _BINS_PER_UNIT, np.inf)
        surely = self._adjust(floors, counts) <= alpha
        maybe = (self._adjust(ceilings, counts) <= alpha) & ~surely
        passing: Floats = floors[surely]
        if maybe.any():
            values, repeats = fetch(float(floors[maybe].min()), float(ceilings[maybe].max()))
            values = np.append(passing, values)
            passing = values[self._adjust(values, np.append(counts[surely], repeats)) <= alpha]
        return float(passing.min(initial=np.inf))

    def q_values(self, statistics: Floats) -> Floats:
        """The adjusted p-values of some of the tests, to within the width of a bin."""
        factors = self._adjust(self.floors, self.counts) / chi_square_p_values(self.floors)
        bins = np.searchsorted(self.floors, statistics + 1e-9, side="right") - 1
        return chi_square_p_values(statistics) * factors[np.maximum(bins, 0)]

    def _adjust(self, statistics: Floats, counts: Indices) -> Floats:
        return adjust(chi_square_p_values(statistics), self.correction, self.size, counts)
