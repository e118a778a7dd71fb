"""How closely each candidate follows a set of genes, and two nulls for it. Rows are unit vectors.

The score is the weighted mean of the candidate's squared correlations with the set.
"""

import numpy as np
from scipy.sparse import csr_array

from grnflow.stats.arrays import Floats, Indices, blocks

_BATCH_VALUES = 4_000_000
_BATCH_COLUMNS = 1024
# A shuffle that changes nothing must not fall below the real score by rounding.
_ROUNDING = 1e-5


def redundancy_weights(genes: Floats) -> Floats:
    """Weights that sum to 1, under which k near-copies, such as an operon, count as one gene."""
    weights = 1 / np.square(genes @ genes.T).sum(axis=1)
    return weights / weights.sum()


def shuffled_maxima(
    shuffles: tuple[Indices, Floats], candidates: Floats, genes: Floats, weights: Floats
) -> Floats:
    """For each of `Design.shuffles`, the best score once the genes are shuffled as one block."""
    (orders, factors), samples = shuffles, genes.shape[1]
    genes = genes * np.sqrt(weights)[:, None]
    if len(genes) > samples:  # as many rows as samples give the same scores
        genes = np.asarray(np.linalg.qr(genes, mode="r"))
    weighted = np.ascontiguousarray(genes.T)
    maxima = []
    columns = min(_BATCH_COLUMNS, _BATCH_VALUES // max(candidates.shape))
    for batch in blocks(len(orders), columns // len(genes)):
        moved = weighted[orders[batch].T] * factors[batch].T[..., None]
        products = candidates @ moved.reshape(samples, -1)
        products = products.reshape(len(candidates), -1, len(genes))
        maxima.append(np.einsum("ijk,ijk->ij", products, products).max(axis=0))
    return np.concatenate(maxima) * (1 + _ROUNDING)


def other_set_scores(
    candidates: Indices, vectors: Floats, sets: Indices, weights: Floats
) -> Floats:
    """Sets x candidates, all given as rows of `vectors`. A candidate has a column of versions, of
    which the best counts. The first is its own row, from which it gains nothing."""
    squares = np.square(vectors @ vectors[candidates.ravel()].T)
    squares[np.tile(candidates[0], len(candidates)), np.arange(candidates.size)] = 0
    starts = np.arange(len(sets) + 1) * len(weights)
    members = np.tile(weights, len(sets)), sets.ravel(), starts
    scores = csr_array(members, shape=(len(sets), len(vectors))) @ squares
    return scores.reshape(len(sets), *candidates.shape).max(axis=1)
