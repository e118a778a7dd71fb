"""A regulator's activity, read from its targets. Profiles are centred unit rows."""

from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array, issparse

from grnflow.stats.arrays import Floats, blocks

_LEAST_SQUARE = 1e-6
_PANEL_GENES = 100
"""Among fewer genes, the mean gene is the regulons themselves."""
_BLOCK_VALUES = 4_000_000


def activities(weights: csr_array, profiles: Floats, shares: Floats | None = None) -> Floats:
    """Regulators x samples: the weighted sum of each one's targets, less as much of the mean gene.

    `weights` is regulators x genes, and negative for a repressed target. `shares` weighs the genes
    in the mean, and sums to 1.
    """
    mean = profiles.mean(axis=0) if shares is None else shares @ profiles
    return _sums(weights, profiles, weights.sum(axis=1), mean)


def standard_activities(weights: csr_array, values: Any) -> Floats:
    """The `activities` of standardised genes, at a scale where unrelated targets would vary by 1.

    `values` is genes x samples, dense or sparse, and is read in blocks of samples. The genes' means
    only shift each activity, so centring that instead keeps a sparse block sparse.
    """
    genes, samples = values.shape
    if issparse(values):
        values = csc_array(values)
    parts = blocks(samples, _BLOCK_VALUES // max(weights.shape[0], values.size // samples, 1))
    scales = _inverse_deviations(values, parts)
    lengths = np.sqrt(np.maximum((weights * weights).sum(axis=1), _LEAST_SQUARE))
    scaled = csr_array(weights * scales / lengths[:, None])
    owed = weights.sum(axis=1) / lengths * (genes >= _PANEL_GENES)
    found = np.empty((weights.shape[0], samples))
    for part in parts:
        block = values[:, part]
        found[:, part] = _sums(scaled, block, owed, scales / genes @ block)
    found -= found.mean(axis=1, keepdims=True)
    return found


def _sums(weights: csr_array, values: Any, owed: Floats, mean: Floats) -> Floats:
    sums = (values.T @ weights.T).toarray().T if issparse(values) else weights @ values
    return np.asarray(sums - np.outer(owed, mean))


def _inverse_deviations(values: Any, parts: list[slice]) -> Floats:
    """Of each gene, or 0 for a constant one."""
    means, squares = np.zeros(values.shape[0]), np.zeros(values.shape[0])
    origin = 0 if issparse(values) else values[:, :1]  # so that a large mean costs no digits
    for part in parts:
        block = values[:, part].astype(float, copy=False) - origin
        means += block.sum(axis=1) / values.shape[1]
        squares += (block * block).sum(axis=1) / values.shape[1]
    variances = squares - means**2
    return np.asarray(np.where(variances > 1e-12 * squares, variances, np.inf) ** -0.5)


def left_out_correlations(sums: Floats, own_weights: Floats, profiles: Floats) -> Floats:
    """Regulators x genes: each gene's correlation with what the activity would be without it.

    `own_weights` holds the weight that each of these genes has in each of the `sums`.
    """
    products = sums @ profiles.T
    squares = np.vecdot(sums, sums)[:, None] + own_weights * (own_weights - 2 * products)
    return np.asarray((products - own_weights) / np.sqrt(np.maximum(squares, _LEAST_SQUARE)))
