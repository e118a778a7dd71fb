"""The far tail of a permutation distribution, by multilevel splitting.

Of a population of random permutations, the half with the larger statistics is kept and copied.
The copies are then stirred by swaps that keep them in that half. Each round halves the tail
probability, so forty rounds reach 1e-12, which plain shuffling never would.
"""

import numpy as np

from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.compiled import kernel
from grnflow.stats.resampling import shuffles

_POPULATION = 8192
_ROUNDS = 40
_SWAPS = 16
"""Tries a round: enough to stir up to about 64 samples."""
_KNOT_EVERY = 256
_ROUNDING = 1e-9
_MARGIN = 0.005
"""Added to the log tail each round, so that sampling error falls on the safe side."""


def permutation_tail(terms: Floats) -> tuple[Floats, Floats]:
    """Rising values t, and log P(|A P A'|^2 >= t) over permutations P, for A = terms x samples.

    The seed is fixed, so the table depends on the terms alone.
    """
    rng = np.random.default_rng(0)
    samples = terms.shape[1]
    by_sample = np.ascontiguousarray(terms.T)
    orders = shuffles(rng, _POPULATION, samples)
    products = terms @ by_sample[orders]
    knots, log_tails, log_mass = [], [], 0.0
    for _ in range(_ROUNDS):
        statistics = np.einsum("pjk,pjk->p", products, products)
        ordered = np.sort(statistics)
        lower_half = ordered[: _POPULATION // 2 + 1 : _KNOT_EVERY]
        below = np.searchsorted(ordered, lower_half - _ROUNDING)
        knots.append(lower_half)
        log_tails.append(log_mass + np.log1p(-below / _POPULATION))
        level = lower_half[-1] + _ROUNDING
        kept = np.flatnonzero(statistics > level)
        if not len(kept):
            break
        log_mass += np.log(len(kept) / _POPULATION) + _MARGIN
        copies = np.resize(kept, _POPULATION)
        orders, products = orders[copies], products[copies]
        swaps = rng.integers(samples, size=(_POPULATION, _SWAPS, 2), dtype=np.uint16)
        _stir(by_sample, orders, products, swaps, level)
    return np.concatenate(knots), np.minimum.accumulate(np.concatenate(log_tails))


@kernel
def _stir(terms: Floats, orders: Indices, products: Floats, swaps: Indices, level: float) -> None:
    """Make each swap that leaves its permutation's statistic above the level."""
    count = terms.shape[1]
    trial = np.empty((count, count))
    for member in range(len(orders)):
        for step in range(swaps.shape[1]):
            a, b = swaps[member, step, 0], swaps[member, step, 1]
            at_a, at_b = orders[member, a], orders[member, b]
            total = 0.0
            for j in range(count):
                for k in range(count):
                    change = (terms[a, j] - terms[b, j]) * (terms[at_b, k] - terms[at_a, k])
                    trial[j, k] = products[member, j, k] + change
                    total += trial[j, k] ** 2
            if total > level:
                orders[member, a], orders[member, b] = at_b, at_a
                for j in range(count):
                    for k in range(count):
                        products[member, j, k] = trial[j, k]
