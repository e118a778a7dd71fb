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

_LOW_COUNT = 20
_LEAST_DISPERSION = 1e-5


def rerank(scaled: Floats, factors: Floats, rng: Generator) -> int:
    """Deal each weak gene's normalised counts out again, in the order of their quantiles.

    A gene keeps its own values, so its zeros stay tied. Works in place, and counts those genes.
    """
    means = scaled.mean(axis=1)
    mostly_noise = 2 * means * np.mean(1 / factors) > scaled.var(axis=1)
    weak = np.flatnonzero(mostly_noise | (means * np.quantile(factors, 0.1) < _LOW_COUNT))
    values = scaled[weak]
    order = np.argsort(-upper_tails(np.rint(values * factors), factors, rng), axis=1)
    scaled[weak[:, None], order] = np.sort(values, axis=1)
    return len(weak)


def fit_counts(
    counts: Floats, factors: Floats, guess: Floats | None = None
) -> tuple[Floats, Floats]:
    """Each gene's negative binomial mean at depth 1, and its size, by moments; as columns.

    A guess at the sizes keeps the deepest samples from deciding alone.
    """
    rates = np.maximum(counts.sum(axis=1, keepdims=True), 1) / factors.sum()
    means = rates * factors
    weights = np.ones(len(factors)) if guess is None else (1 + means / guess) ** -2
    excess = np.vecdot((counts - means) ** 2 - counts, weights) / np.vecdot(means**2, weights)
    return rates, 1 / np.maximum(excess, _LEAST_DISPERSION)[:, None]


def upper_tails(counts: Floats, factors: Floats, rng: Generator) -> Floats:
    """P(X > count) + U P(X = count), under a negative binomial fitted to each gene."""
    rates, sizes = fit_counts(counts, factors)
    means = rates * factors
    log_zero = -sizes * np.log1p(means / sizes)
    draws = rng.random(counts.shape)
    tails: Floats = 1 - draws * np.exp(log_zero)
    hit = np.nonzero(counts)
    count, size = counts[hit], sizes[hit[0], 0]
    chance = means[hit] / (means[hit] + size)
    mass = np.exp(log_zero[hit] + count * np.log(chance) - betaln(count, size)) / count
    tails[hit] = betainc(count + 1, size, chance) + draws[hit] * mass
    return tails
