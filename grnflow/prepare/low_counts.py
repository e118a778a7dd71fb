"""Removing the mark that depth leaves on low counts after normalisation.

Dividing by a size factor leaves a shallow sample with more zeros and more noise than a deep one,
and even factors near 1 break every gene's ties in one order. Through these, unrelated weak genes
depend on each other. A count's quantile at its own depth, drawn at random within its tie (Dunn and
Smyth 1996), is uniform at every depth.
"""

import numpy as np
from numpy.random import Generator
from scipy.special import betainc, betaln

from grnflow.stats.arrays import Floats
from grnflow.stats.compiled import kernel

_LOW_COUNT = 20
_LEAST_DISPERSION = 1e-5
_MOST_SUMMED, _LEAST_SUMMED = 50, 1e-8
"""Summing a tail's terms is quickest for small counts, but leaves a tiny tail no digits."""


def rerank(scaled: Floats, factors: Floats, rng: Generator) -> int:
    """Deal each weak gene's normalised counts out again, in the order of their quantiles.

    A gene keeps its own values, so its zeros stay tied. Works in place, and counts those genes.
    """
    means = scaled.mean(axis=1)
    variances = np.vecdot(scaled, scaled) / len(factors) - means**2
    mostly_noise = 2 * means * np.mean(1 / factors) > variances
    weak = np.flatnonzero(mostly_noise | (means * np.quantile(factors, 0.1) < _LOW_COUNT))
    values = scaled[weak]
    tails = upper_tails(np.rint(values * factors), factors, rng)
    most = int(np.count_nonzero(values, axis=1).max(initial=1))  # the other places get zeros
    places = np.argpartition(tails, most - 1, axis=1)[:, :most]
    order = np.argsort(np.take_along_axis(tails, places, axis=1), axis=1)
    values.sort(axis=1)
    scaled[weak] = 0
    scaled[weak[:, None], np.take_along_axis(places, order, axis=1)] = values[:, ::-1][:, :most]
    return len(weak)


def fit_counts(
    counts: Floats, factors: Floats, guess: Floats | None = None
) -> tuple[Floats, Floats]:
    """Each gene's negative binomial mean at depth 1, and its size, by moments; as columns.

    A guess at the sizes keeps the deepest samples from deciding alone.
    """
    rates = np.maximum(counts.sum(axis=1), 1) / factors.sum()
    weights = np.ones(len(factors))
    if guess is not None:
        weights = (1 + rates[:, None] * factors / guess) ** -2
    expected = rates**2 * np.vecdot(factors**2, weights)
    excess = np.vecdot(counts**2, weights) - np.vecdot(counts, weights)
    excess += expected - 2 * rates * np.vecdot(counts, factors * weights)
    return rates[:, None], 1 / np.maximum(excess / expected, _LEAST_DISPERSION)[:, None]


def upper_tails(counts: Floats, factors: Floats, rng: Generator) -> Floats:
    """P(X > count) + U P(X = count), under a negative binomial fitted to each gene."""
    rates, sizes = fit_counts(counts, factors)
    odds, draws = rates / sizes * factors, rng.random(counts.shape)
    tails: Floats = np.log1p(odds)
    np.exp(np.multiply(tails, -sizes, out=tails), out=tails)
    _sum_tails(counts, odds, sizes[:, 0], draws, tails)
    far = np.divmod(np.flatnonzero(tails < _LEAST_SUMMED), len(factors))
    count, size, chance = counts[far], sizes[far[0], 0], odds[far] / (1 + odds[far])
    logs = count * np.log(chance) - size * np.log1p(odds[far]) - betaln(count + 1, size)
    tails[far] = betainc(count + 1, size, chance) + draws[far] * np.exp(logs) / (count + size)
    return tails


@kernel
def _sum_tails(counts: Floats, odds: Floats, sizes: Floats, draws: Floats, tails: Floats) -> None:
    """Turn each P(X = 0) into the tail, term by term; or into 0, if the count is too large."""
    for gene, size in enumerate(sizes):
        for sample in range(counts.shape[1]):
            count, mass, left = counts[gene, sample], tails[gene, sample], 1.0
            if count > _MOST_SUMMED:
                tails[gene, sample] = 0
                continue
            for k in range(int(count)):
                left -= mass
                mass *= (k + size) * odds[gene, sample] / ((k + 1) * (1 + odds[gene, sample]))
            draw = draws[gene, sample]
            tails[gene, sample] = left - mass * (1 - draw if count else draw)
