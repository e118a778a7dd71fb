"""The pairs that pass a correction, picked from a stream in bounded memory."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from grnflow.engines.common.family import Family
from grnflow.stats.arrays import Floats, Indices, Mask
from grnflow.stats.corrections import BINS, BinnedTests, chi_square_p_values, count_bins


class Pairs(NamedTuple):
    """Tested pairs, as flat arrays. Genes are given by their rows."""

    sources: Indices
    targets: Indices
    scores: Floats
    """What the pairs are ranked by."""
    measured: Floats
    """The values that were tested."""
    p_values: Floats

    def take(self, which: Indices | Mask) -> "Pairs":
        places = np.flatnonzero(which) if which.dtype == bool else which  # quicker than five masks
        return Pairs._make(column[places] for column in self)


class Discoveries:
    """Collects the `limit` most significant pairs of a family, from all those with p up to alpha.

    The pairs past the limit bear on the others' q-values, and are counted in a histogram.
    """

    def __init__(self, family: Family, limit: int) -> None:
        self.family, self.limit, self.smallest_p_value = family, limit, 1.0
        self._parts: list[Pairs] = []
        self._rest = np.zeros(BINS, np.int64)

    def add(self, pairs: Pairs) -> None:
        self.smallest_p_value = float(pairs.p_values.min(initial=self.smallest_p_value))
        self._parts.append(pairs)
        if sum(len(part.scores) for part in self._parts) > 2 * self.limit:
            self._trim()

    def passed(self) -> tuple[Pairs, Floats, bool]:
        """The pairs that pass, best score first; their q-values; whether the limit cut any."""
        pairs, limits = self._trim(), self.family.significance
        rest, count = BinnedTests(self._rest, limits.correction), len(pairs.scores)
        p_values = np.append(pairs.p_values, chi_square_p_values(rest.floors))
        q_values = self.family.q_values(p_values, np.append(np.ones(count, int), rest.counts))
        kept = np.flatnonzero(q_values[:count] <= limits.alpha)
        kept = kept[np.argsort(-pairs.scores[kept], kind="stable")]
        return pairs.take(kept), q_values[kept], bool((q_values[count:] <= limits.alpha).any())

    def _trim(self) -> Pairs:
        pairs = Pairs._make(map(np.concatenate, zip(*self._parts, strict=True)))
        if len(pairs.scores) > self.limit:
            last = np.partition(pairs.p_values, self.limit - 1)[self.limit - 1]
            keep, tied = pairs.p_values < last, np.flatnonzero(pairs.p_values == last)
            tied = tied[np.argsort(-pairs.scores[tied], kind="stable")]
            keep[tied[: self.limit - keep.sum()]] = True
            count_bins(ndtri(pairs.p_values[~keep] / 2) ** 2, self._rest)
            pairs = pairs.take(keep)
        self._parts = [pairs]
        return pairs
