"""Damping the few programmes (tissue, growth rate, batch) that correlate most genes.

With unit rows Z and Z'Z = V E V', the damped rows are Z V (E + ridge)^(-1/2) V', at unit length
again. Only the strongest programmes are found, and the rest are treated like the weakest of those,
so time and memory are linear in both genes and samples. Up to `MOST_PROGRAMMES` genes or samples
the result is exact.
"""

import numpy as np

from grnflow.stats.arrays import Floats, evenly
from grnflow.stats.transforms import normal_scores, unit_rows

MOST_PROGRAMMES = 200
LEAST_RIDGE = 4
"""A programme as strong as this many genes is a module, not a trend: a panel needs no damping."""


def robust_profiles(values: Floats) -> Floats:
    """Unit rows halfway between the values and their normal scores, which tames outliers."""
    return unit_rows(unit_rows(values) + unit_rows(normal_scores(values)))


def damp(vectors: Floats, share: float = 1) -> Floats:
    """Damp centred unit rows, genes x samples. The ridge is this share of the mean of E, if that
    is enough."""
    ridge = max(share * len(vectors) / vectors.shape[1], LEAST_RIDGE)
    strengths, programmes = strongest_programmes(vectors)
    removed = np.sqrt((strengths[0] + ridge) / (strengths + ridge)) - 1
    damped = (vectors @ programmes * removed) @ programmes.T
    damped += vectors
    damped /= np.sqrt(np.einsum("ij,ij->i", damped, damped))[:, None]
    return damped


def strongest_programmes(vectors: Floats) -> tuple[Floats, Floats]:
    """The largest of E, rising, and their columns of V, by subspace iteration."""
    count = min(MOST_PROGRAMMES, *vectors.shape)
    basis = np.linalg.qr(vectors[evenly(len(vectors), count)].T).Q
    for _ in range(2 * (count < min(vectors.shape))):
        basis = np.linalg.qr(vectors.T @ (vectors @ basis)).Q
    loadings = vectors @ basis
    strengths, rotation = np.linalg.eigh(loadings.T @ loadings)
    return np.maximum(strengths, 0), basis @ rotation
