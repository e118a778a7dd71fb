"""Transforms of each gene's values. All take genes x samples."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.compiled import kernel


def unit_rows(values: Floats) -> Floats:
    """Rows centred and of unit length, so that inner products are correlations.

    A constant row becomes zeros.
    """
    centred = values - values.mean(axis=-1, keepdims=True)
    lengths = np.sqrt(np.einsum("...i,...i->...", centred, centred))[..., None]
    centred /= np.where(lengths > 0, lengths, 1)
    return centred


def deviations(values: Floats) -> Floats:
    """Distances from each row's median, in robust standard deviations. Ties can make those 0, so
    they are at least a fifth of the ordinary ones."""
    centred = values - np.median(values, axis=1, keepdims=True)
    spread = np.maximum(robust_spread(centred), values.std(axis=1) / 5)
    return centred / spread[:, None]


def robust_spread(centred: Floats) -> Floats:
    """Each row's standard deviation about 0, judged by its median."""
    return np.asarray(1.4826 * np.median(np.abs(centred), axis=1))


def by_rank(values: Floats, table: Floats) -> Floats:
    """Genes x rows x samples: a table's column at each sample's rank, averaged among ties."""
    values = np.ascontiguousarray(values, dtype=float)
    return _share_among_ties(values, np.argsort(values, axis=1), table)


def midranks(values: Floats) -> Floats:
    """Ranks from 1 to N along each row, with tied values sharing their mean rank."""
    ranks = np.arange(1.0, values.shape[-1] + 1)[None]
    return by_rank(np.atleast_2d(values), ranks).reshape(values.shape)


def normal_scores(values: Floats) -> Floats:
    """The normal quantiles of (midrank - 1/2) / N."""
    return normal_quantiles(values.shape[-1])[(2 * midranks(values) - 2).astype(np.intp)]


@lru_cache(maxsize=4)
def normal_quantiles(samples: int) -> Floats:
    """The normal score of each midrank: 1, 1.5, 2 and so on."""
    return np.asarray(ndtri(np.arange(1, 2 * samples) / (2 * samples)))


@kernel
def _share_among_ties(values: Floats, orders: Indices, table: Floats) -> Floats:
    count, samples = table.shape
    terms = np.empty((len(values), count, samples))
    for gene in range(len(values)):
        row, order, start = values[gene], orders[gene], 0
        for stop in range(1, samples + 1):
            if stop < samples and row[order[stop]] == row[order[start]]:
                continue
            for k in range(count):
                total = 0.0
                for rank in range(start, stop):
                    total += table[k, rank]
                for rank in range(start, stop):
                    terms[gene, k, order[rank]] = total / (stop - start)
            start = stop
    return terms
