"""A regulator's activity, read from its targets. Profiles are centred unit rows."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from grnflow.stats.arrays import Floats, blocks
from grnflow.stats.rows import Matrix, row_blocks
from grnflow.stats.sparse import Held

_LEAST_SQUARE = 1e-6
_PANEL_GENES = 100
"""Among fewer genes, the mean gene is the regulons themselves."""
_BLOCK_VALUES = 4_000_000


def activities(weights: csr_array, profiles: Matrix, shares: Floats | None = None) -> Floats:
    """Regulators x samples: the weighted sum of each one's targets, less as much of the mean gene.

    `weights` is regulators x genes, and negative for a repressed target. `shares` weighs the genes
    in the mean, and sums to 1.
    """
    shares = np.full(len(profiles), 1 / len(profiles)) if shares is None else shares
    sums = (weights if isinstance(profiles, np.ndarray) else weights.toarray()) @ profiles
    sums -= np.outer(weights.sum(axis=1), shares @ profiles)
    return np.asarray(sums)


def standard_activities(weights: csr_array, matrix: Held) -> Floats:
    """The `activities` of standardised genes, at a scale where unrelated targets would vary by 1.

    The genes' means only shift each activity, so centring that instead keeps sparse genes sparse.
    """
    (genes, samples), is_dense = matrix.shape, isinstance(matrix, np.ndarray)
    values: Any = matrix if isinstance(matrix, np.ndarray) else matrix.csr()
    scales = _inverse_deviations(matrix).astype(values.dtype)
    lengths = np.sqrt(np.maximum((weights * weights).sum(axis=1), _LEAST_SQUARE))
    scaled = csr_array(weights * scales / lengths[:, None], dtype=values.dtype)
    scaled.indices, scaled.indptr = (at.astype(np.int32) for at in (scaled.indices, scaled.indptr))
    owed, mean = weights.sum(axis=1) / lengths * (genes >= _PANEL_GENES), scales / genes @ values
    found = np.empty((len(owed), samples), values.dtype)
    for part in blocks(len(owed), _BLOCK_VALUES // samples):
        sums = scaled[part] @ values
        sums = (sums if is_dense else sums.toarray()) - np.outer(owed[part], mean)
        found[part] = sums - sums.mean(axis=1, keepdims=True)
    return found


def _inverse_deviations(matrix: Held) -> Floats:
    """Of each gene, or 0 for a constant one."""
    if isinstance(matrix, np.ndarray):
        variances = np.concatenate([matrix[part].var(axis=1) for part in row_blocks(matrix)])
        squares = np.vecdot(matrix, matrix) / matrix.shape[1]
    else:
        squares = matrix.dot(matrix) / matrix.width
        variances = squares - (matrix.excess() / matrix.width) ** 2
    return np.asarray(np.where(variances > 1e-20 * squares, variances, np.inf) ** -0.5)


def left_out_correlations(sums: Floats, own_weights: Floats, profiles: Floats) -> Floats:
    """Regulators x genes: each gene's correlation with what the activity would be without it.

    `own_weights` holds the weight that each of these genes has in each of the `sums`.
    """
    products = sums @ profiles.T
    squares = np.vecdot(sums, sums)[:, None] + own_weights * (own_weights - 2 * products)
    return np.asarray((products - own_weights) / np.sqrt(np.maximum(squares, _LEAST_SQUARE)))
