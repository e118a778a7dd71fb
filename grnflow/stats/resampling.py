"""Shuffles and subsamples of exchangeable units."""

import numpy as np

from grnflow.stats.arrays import Indices


def shuffles(rng: np.random.Generator, count: int, units: int) -> Indices:
    """Count x units: each row is an order of the units."""
    return rng.permuted(
        np.tile(np.arange(units, dtype=np.min_scalar_type(units)), (count, 1)), axis=1
    )


def subsamples(rng: np.random.Generator, count: int, units: int, size: int) -> Indices:
    """Count x size: each row holds different units, rising."""
    return np.sort(shuffles(rng, count, units)[:, :size])
