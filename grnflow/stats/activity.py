"""A regulator's activity, read from its targets. Profiles are centred unit rows."""

import numpy as np
from scipy.sparse import csr_array

from grnflow.stats.arrays import Floats

_LEAST_SQUARE = 1e-6


def activities(weights: csr_array, profiles: Floats, shares: Floats | None = None) -> Floats:
    """Regulators x samples: the weighted sum of each one's targets, less as much of the mean gene.

    `weights` is regulators x genes, and negative for a repressed target. `shares` weighs the genes
    in the mean, and sums to 1.
    """
    mean = profiles.mean(axis=0) if shares is None else shares @ profiles
    return np.asarray(weights @ profiles - np.outer(weights.sum(axis=1), mean))


def left_out_correlations(sums: Floats, own_weights: Floats, profiles: Floats) -> Floats:
    """Regulators x genes: each gene's correlation with what the activity would be without it.

    `own_weights` holds the weight that each of these genes has in each of the `sums`.
    """
    products = sums @ profiles.T
    squares = np.vecdot(sums, sums)[:, None] + own_weights * (own_weights - 2 * products)
    return np.asarray((products - own_weights) / np.sqrt(np.maximum(squares, _LEAST_SQUARE)))
