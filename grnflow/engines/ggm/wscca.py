"""Weighted sparse canonical correlation (WSCCA), which sizes a layer in Kumari et al. 2016.

X holds the genes below and Y the candidates, as standardised rows. Alternate u = X Y'v and
v = soft-threshold(Y X'u, penalty * weights), each at unit length; candidates with v != 0 are kept.
The first candidate is the best, and has weight 0. All penalties are solved together, as rows.
"""

import numpy as np

from grnflow.engines.ggm.constants import FOLDS, SMALLEST_LAYER, TOLERANCE
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.transforms import unit_rows

_ROUNDS = 30
_CONVERGED = 1e-4


def canonical_vectors(cross: Floats, weights: Floats, penalties: Floats) -> tuple[Floats, Floats]:
    """u and v for each penalty, from `cross` = X Y'."""
    thresholds = np.outer(penalties, weights).astype(cross.dtype)
    u = _unit(np.tile(cross[:, 0], (len(penalties), 1)))
    v = np.zeros_like(thresholds)
    moving = np.arange(len(penalties))
    for _ in range(_ROUNDS):
        loadings = u[moving] @ cross
        v[moving] = _unit(loadings - np.clip(loadings, -thresholds[moving], thresholds[moving]))
        previous, u[moving] = u[moving], _unit(v[moving] @ cross.T)
        moving = moving[np.abs(u[moving] - previous).max(axis=1) > _CONVERGED]
        if not len(moving):
            break
    return u, v


def penalty_grid(cross: Floats, weights: Floats) -> Floats:
    """Falling penalties that keep about 1, 2, ..., 25 candidates, then ever more, then all."""
    u, _ = canonical_vectors(cross, weights, np.zeros(1))
    entries = np.abs(u[0] @ cross)[weights > 0] / weights[weights > 0]
    entries = np.sort(np.append(entries, [0, 1.5 * entries.max(initial=0)]))[::-1]
    sizes = np.append(np.arange(24), np.geomspace(24, max(24, len(entries)), 12).astype(int))
    sizes = sizes[sizes < len(entries) - 1]
    return np.unique(np.append((entries[sizes] + entries[sizes + 1]) / 2, 0))[::-1]


def held_out_correlations(
    shuffle: Indices,
    below: Floats,
    candidates: Floats,
    cross: Floats,
    weights: Floats,
    grid: Floats,
) -> Floats:
    """For each penalty, the correlation of X'u with Y'v over the held-out samples of all folds."""
    scores = []
    for fold in np.array_split(shuffle, min(FOLDS, len(shuffle))):
        x, y = below[:, fold], candidates[:, fold]
        training = (cross - x @ y.T) * (len(shuffle) / (len(shuffle) - len(fold)))
        u, v = canonical_vectors(training, weights, grid)
        scores.append((u @ x, v @ y))
    left, right = unit_rows(np.concatenate(scores, axis=2).astype(float))
    return np.einsum("ij,ij->i", left, right)


def choose_penalty(sizes: Indices, correlations: Floats) -> int:
    """The place of the smallest layer, not below `SMALLEST_LAYER`, that is nearly the best."""
    eligible = sizes >= min(SMALLEST_LAYER, int(sizes.max()))
    good = np.flatnonzero(eligible & (correlations >= correlations[eligible].max() - TOLERANCE))
    return int(good[np.argmin(sizes[good])])


def _unit(rows: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows / np.where(lengths > 0, lengths, 1)
