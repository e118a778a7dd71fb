"""Does a candidate z change the correlation of two genes x and y? (Kumari et al. 2016)

With r = cor(x, y), a = cor(x, z) and b = cor(y, z), the difference D = r - partial(x, y | z) is
tested by the delta method. A triplet's *strength* is (D / se)^2: chi-square with one degree of
freedom, so that no p-value need be computed to compare it with a threshold.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtri

from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.compiled import kernel
from grnflow.stats.corrections import BINS, chi_square_p_values, count_bins
from grnflow.stats.correlations import correlation_p_values, critical_correlation

_CHUNK_TRIPLETS = 100_000
# Below this, 1 - a^2 and the variance of D are rounding error: two of the genes are copies.
_ROUNDING = 1e-10


class Tally(NamedTuple):
    """What the kept triplets come to."""

    counts: Indices
    """Candidates x genes below: the triplets that hold both."""
    strongest: Floats
    """Candidates x genes below: the greatest strength among those."""
    summed: Floats
    """For each candidate: the sum of |D / se|."""

    @classmethod
    def joined(cls, parts: Iterable["Tally"]) -> "Tally":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Triplets:
    """Every pair of the genes below with every candidate. They are walked, never held."""

    within: Floats
    """Correlations of the genes below with each other."""
    across: Floats
    """Correlations of the candidates (rows) with the genes below; NaN leaves triplets out."""
    samples: float
    alphas: Sequence[float]
    """The levels for the correlation, the partial correlation and their difference."""

    @property
    def pairs(self) -> int:
        return len(self.within) * (len(self.within) - 1) // 2

    def histogram(self, candidates: slice) -> Indices:
        """The strengths of all triplets, interfering or not, in the bins of `count_bins`."""
        counts = np.zeros(BINS, np.int64)
        for strengths in self._strengths(candidates):
            count_bins(strengths.ravel(), counts)
        present = np.isfinite(self.across[candidates]).sum(axis=1)
        counts[0] -= (self.pairs - present * (present - 1) // 2).sum()
        return counts

    def between(self, candidates: slice, low: float, high: float) -> tuple[Floats, Indices]:
        """The distinct strengths from `low` up to `high`, and how many triplets have each."""
        sizes = (np.abs(strengths, out=strengths) for strengths in self._strengths(candidates))
        found = np.concatenate([size[(size >= low) & (size < high)] for size in sizes])
        return np.unique(found, return_counts=True)

    def tally(self, candidates: slice, cutoff: float) -> Tally:
        """Add up the triplets that interfere and are at least as strong as `cutoff`."""
        genes = len(self.within)
        chunks = self._strengths(candidates)
        return Tally.joined(Tally(*_tally(strengths, genes, cutoff)) for strengths in chunks)

    def kept(self, candidates: Indices, cutoff: float) -> tuple[Indices, Indices]:
        """The pairs (x, y) that `tally` counts, candidate by candidate."""
        found = [np.nonzero(strengths >= cutoff)[1] for strengths in self._strengths(candidates)]
        pairs = np.concatenate([np.empty(0, int), *found])
        x, y = np.triu_indices(len(self.within), 1)
        return x[pairs], y[pairs]

    def statistics(self, z: Indices, x: Indices, y: Indices) -> dict[str, Floats]:
        """The correlations, the difference and the three p-values of the given triplets."""
        r, samples = self.within[x, y], self.samples
        a, b = self.across[z, x], self.across[z, y]
        partial, variance = _difference(r, a, b, 1 / np.sqrt(1 - a * a), 1 / np.sqrt(1 - b * b))
        return {
            "r": r,
            "p_r": correlation_p_values(r, samples - 2),
            "partial": partial,
            "p_partial": correlation_p_values(partial, samples - 3),
            "difference": r - partial,
            "se": np.sqrt(variance / samples),
            "p_difference": chi_square_p_values(samples * (r - partial) ** 2 / variance),
        }

    def _strengths(self, candidates: slice | Indices) -> Iterator[Floats]:
        """A few candidates x all pairs at a time; negated where z does not interfere."""
        limits = (
            critical_correlation(self.alphas[0], self.samples - 2),
            critical_correlation(self.alphas[1], self.samples - 3),
            float(chdtri(1, self.alphas[2])),
        )
        across = self.across[candidates]
        for chunk in blocks(len(across), _CHUNK_TRIPLETS // max(1, self.pairs)):
            yield _strengths(self.within, across[chunk], self.samples, *limits)


@kernel
def _spread(a: float) -> float:
    """1 / sqrt(1 - a^2); undefined if z is a copy of the gene."""
    return 1 / np.sqrt(1 - a * a) if 1 - a * a > _ROUNDING else np.nan


@kernel
def _difference(r: Any, a: Any, b: Any, sa: Any, sb: Any) -> tuple[Any, Any]:
    """The partial correlation, and N times the variance of its difference from r."""
    inverse = sa * sb
    dr, da, db = 1 - inverse, (b - a * r) * inverse * sa * sa, (a - b * r) * inverse * sb * sb
    half = (1 - r * r - a * a - b * b) / 2
    squares = (dr * (1 - r * r)) ** 2 + (da * (1 - a * a)) ** 2 + (db * (1 - b * b)) ** 2
    products = (
        dr * da * ((2 * b - r * a) * half + b * b * b)
        + dr * db * ((2 * a - r * b) * half + a * a * a)
        + da * db * ((2 * r - a * b) * half + r * r * r)
    )
    variance = squares + 2 * products
    return (r - a * b) * inverse, np.maximum(variance, _ROUNDING)


@kernel
def _strengths(
    within: Floats,
    across: Floats,
    samples: float,
    least_r: float,
    least_partial: float,
    least: float,
) -> Floats:
    genes = len(within)
    strengths = np.zeros((len(across), genes * (genes - 1) // 2))
    spreads = np.empty(genes)
    for z in range(len(across)):
        for x in range(genes):
            spreads[x] = _spread(across[z, x])
        start = 0
        for x in range(genes - 1):
            a, sa = across[z, x], spreads[x]
            r, b, sb = within[x, x + 1 :], across[z, x + 1 :], spreads[x + 1 :]
            row = strengths[z, start : start + len(r)]
            for y in range(0 if np.isnan(a) else len(r)):
                partial, variance = _difference(r[y], a, b[y], sa, sb[y])
                strength = samples * (r[y] - partial) ** 2 / variance
                strength = strength if strength > 0 else 0.0
                before, after = abs(r[y]) > least_r, abs(partial) > least_partial
                interferes = (before != after) | (before & (strength > least))
                row[y] = strength if interferes else -strength
            start += len(r)
    return strengths


@kernel
def _tally(strengths: Floats, genes: int, cutoff: float) -> tuple[Indices, Floats, Floats]:
    shape = (len(strengths), genes)
    count, strongest, summed = np.zeros(shape, np.int32), np.zeros(shape), np.zeros(len(strengths))
    for z in range(len(strengths)):
        start = 0
        for x in range(genes - 1):
            row = strengths[z, start : start + genes - 1 - x]
            counts, bests = count[z, x + 1 :], strongest[z, x + 1 :]
            found, best, total = 0, strongest[z, x], 0.0
            for y in range(len(row)):
                kept = row[y] >= cutoff
                strength = row[y] if kept else 0.0
                counts[y] += kept
                bests[y] = max(bests[y], strength)
                found, best, total = found + kept, max(best, strength), total + np.sqrt(strength)
            count[z, x] += found
            strongest[z, x] = best
            summed[z] += total
            start += len(row)
    return count, strongest, summed
