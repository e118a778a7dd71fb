"""The linear test of two genes, alone or given others. Vectors are centred unit rows."""

import numpy as np
from scipy.special import betaincc, betainccinv

from grnflow.stats.arrays import Floats
from grnflow.stats.strata import Strata
from grnflow.stats.tails import correlation_shapes, correlation_tail

COPY = 1 - 1e-4
"""Genes that correlate more closely are one and the same, but for rounding."""


def correlation_p_values(r: Floats, freedom: float) -> Floats:
    """Two-sided, by Student's t."""
    return betaincc(0.5, freedom / 2, np.minimum(r**2, 1))


def critical_correlation(alpha: float, freedom: float) -> float:
    """The correlation whose two-sided p-value is `alpha`."""
    return float(np.sqrt(betainccinv(0.5, freedom / 2, alpha)))


def partial_correlation(r: Floats, a: Floats, b: Floats) -> Floats:
    """r given a third gene that has correlations a and b with its ends; 0 if it copies one."""
    distinct = np.maximum(np.abs(a), np.abs(b)) < COPY
    return distinct * (r - a * b) / np.sqrt(np.where(distinct, (1 - a * a) * (1 - b * b), 1))


def residuals(vectors: Floats, given: list[Floats]) -> Floats:
    """Each row without its parts along that row of some orthonormal arrays; 0 if none is left."""
    left, along = vectors.copy(), np.empty_like(vectors)
    for basis in given:
        left -= np.multiply(np.vecdot(left, basis)[..., None], basis, out=along)
    squares = np.vecdot(left, left)[..., None]
    left /= np.sqrt(np.where(squares > 1e-8, squares, np.inf))
    return left


def paired_test(
    x: Floats,
    y: Floats,
    samples: int,
    strata: Strata | None = None,
    given: int = 0,
    reach: Floats | float = np.inf,
) -> tuple[Floats, Floats]:
    """The correlations of paired rows, and p-values that allow for ties, outliers and the design.

    For a conditional test, give residuals, and the number of genes that were `given`. A p-value
    that does not come below `reach` is 1.
    """
    r, rows = np.vecdot(x, y), np.arange(len(x))
    p_values: Floats = np.zeros(len(x))
    if strata:
        both = strata.split(np.concatenate([x, y]))
        p_values = strata.p_values(both, rows, rows + len(x), given)
    at = np.flatnonzero(p_values < reach)
    shapes, rows = correlation_shapes(np.concatenate([x[at], y[at]])), rows[: len(at)]
    plain = correlation_tail(r[at], shapes, rows, rows + len(at), samples - given)
    p_values[at] = np.maximum(p_values[at], plain)
    return r, np.where(p_values < reach, p_values, 1)
