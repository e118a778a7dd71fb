"""The coefficient of intrinsic dependence (CID) and its partial form, exactly.

With N samples, d predictors and each gene divided by its robust spread, h = 1.06 N^(-1/(5+d)):

    W[j, k] = a product of Gaussian kernels at (x_j - x_k) / h, each row scaled to sum to 1
    C[i, k] = Phi((y_i - y_k) / h) - F[i], where F is y's distribution at 1.587 N^(-1/3)
    CID(y | x) = |C W'|^2 / (N sum F (1 - F))

These are the normal-reference bandwidths of R's `np` 0.40, which Liu et al. (2019) used.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from grnflow.stats.arrays import Floats, blocks

_BLOCK_VALUES = 2_000_000
_TOLERANCE = 1e-11
"""The most by which the low rank of a response's factor can lower a CID."""


def robustly_scaled(values: Floats) -> Floats:
    """Each row about its median, over the least positive of its SD and two robust estimates."""
    lower, median, upper = _quantiles(values, [0.25, 0.5, 0.75])
    centred = values - median[:, None]
    quartile = ndtri(0.75)
    deviation = _quantiles(np.abs(centred), [0.5])[0]
    spreads = np.array(
        [centred.std(axis=1, ddof=1), (upper - lower) / (2 * quartile), 1.4826 * deviation]
    )
    return centred / np.where(spreads > 0, spreads, np.inf).min(axis=0)[:, None]


def _quantiles(values: Floats, shares: list[float]) -> Floats:
    """Shares x rows. NumPy sorts several times faster than `np.quantile` selects."""
    ordered, places = np.sort(values), np.multiply(shares, values.shape[1] - 1)
    below, above = (ordered[:, end(places).astype(int)] for end in (np.floor, np.ceil))
    return (below + (above - below) * (places % 1)).T


def bandwidth(samples: int, predictors: int) -> float:
    """For the response and for each predictor."""
    return 1.06 * samples ** (-1 / (5 + predictors))


def marginal_bandwidth(samples: int) -> float:
    """For the response's own distribution."""
    return 1.587 * samples ** (-1 / 3)


def scaled_cid(y: Floats, predictors: Floats) -> float:
    """The CID of a robustly scaled gene, given any number of such genes (one a row)."""
    if not len(predictors):
        return 0.0
    factor, points = response_factor(y, len(predictors)), predictors.T
    points = points / bandwidth(len(y), len(predictors))
    parts = blocks(len(y), _BLOCK_VALUES // len(y))
    return float(sum(explained(factor, joint_kernel(points[part], points)) for part in parts))


def joint_kernel(rows: Floats, columns: Floats) -> Floats:
    """The Gaussian kernel between two sets of points, each samples x predictors, in bandwidths."""
    exponents = np.zeros((len(rows), len(columns)))
    for row, column in zip(rows.T, columns.T, strict=True):
        exponents -= np.subtract.outer(row, column) ** 2
    return np.exp(exponents / 2)


def explained(factor: Floats, kernels: Floats) -> Floats:
    """The CID that belongs to the rows of a kernel matrix, or to each of a stack of them."""
    products = kernels @ factor.T
    return ((products**2).sum(axis=-1) / kernels.sum(axis=-1) ** 2).sum(axis=-1)


def response_factor(y: Floats, predictors: int) -> Floats:
    """A matrix L of few rows, the weightiest first, such that CID(y | x) = |L W'|^2."""
    samples = len(y)
    factor: Floats = np.empty((0, samples))
    variance = 0.0
    for part in blocks(samples, _BLOCK_VALUES // samples):
        gaps = np.subtract.outer(y[part], y)
        marginal = ndtr(gaps / marginal_bandwidth(samples)).mean(axis=1)
        variance += marginal @ (1 - marginal)
        centred = ndtr(gaps / bandwidth(samples, predictors)) - marginal[:, None]
        factor = _compressed(np.vstack([factor, centred]), _TOLERANCE * variance)
    return factor / np.sqrt(samples * variance)


def _compressed(matrix: Floats, tolerance: float) -> Floats:
    """Few rows whose columns have the inner products of the matrix's: a pivoted Cholesky factor."""
    factor = np.empty_like(matrix)
    left = np.einsum("ik,ik->k", matrix, matrix)
    for rank in range(len(matrix)):
        pivot = left.argmax()
        if left[pivot] <= tolerance:
            return factor[:rank]
        row = matrix[:, pivot] @ matrix - factor[:rank, pivot] @ factor[:rank]
        factor[rank] = row / np.sqrt(left[pivot])
        left -= factor[rank] ** 2
    return factor
