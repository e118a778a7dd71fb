"""The marginal CID test: whether two genes are related in any smooth way, and with which sign.

A gene's terms are cos(pi k u) / sqrt(k) for k = 1..4, where u = (rank - 1/2) / N. The statistic is
the sum of the squared cross-products of two genes' terms: the centred numerator of the CID of
their ranks, with weights that fall more slowly than the CID's own, so as to find U-shapes too.

Tied samples share the mean of their terms. That is the expectation over all ways to break the
ties, so the null distribution of genes without ties, which is one and the same for all of them,
bounds that of any pair. Heavy ties make the bound loose, and `tails.tail` then gives a tighter one.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri, ndtri

from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.compiled import kernel
from grnflow.stats.sparse import Held, SparseRows
from grnflow.stats.sparse_terms import SparseTerms, TermValues, among, batches
from grnflow.stats.splitting import permutation_tail
from grnflow.stats.tails import SMALLEST, Shapes, shapes, tail
from grnflow.stats.transforms import by_rank, unit_rows

TERMS = 4
_EXACT_SAMPLES = 64
"""Up to here the null without ties is the permutation distribution itself; beyond, its limit."""
_NEARLY_UNTIED = 0.99
_ROUNDING = 1 - 1e-5
_BLOCK_VALUES, _LEAST_GENES = 250_000, 4
_TILE_ROWS = 1024


@dataclass(frozen=True)
class Terms:
    """Every gene's terms, and the test on them. Genes are given by their rows."""

    values: TermValues
    """Genes x terms x samples, float32: centred, and scaled so that a gene scores 1 with itself."""
    kept: Floats
    """The share of each gene's scale that its ties leave: 1 without ties."""
    shapes: Shapes
    cosines: bool

    @property
    def null(self) -> tuple[Floats, Floats]:
        """Rising statistics of genes without ties, and the logs of their p-values."""
        return _untied_null(self.values.shape[2], self.cosines)

    def statistic(self, sources: Indices | slice, targets: Indices | slice) -> Floats:
        """Sources x targets, float32, from 0 to 1. It is symmetric."""
        genes = np.arange(len(self.values))
        if isinstance(self.values, SparseTerms):
            return self.values.statistic(genes[sources], genes[targets])
        return self.against(self.values[sources], genes[targets])

    def against(self, terms: Floats, genes: Indices) -> Floats:
        """The same for any terms, such as residuals: terms x genes."""
        if isinstance(self.values, SparseTerms):
            return self.values.against(terms, genes)
        _, count, samples = terms.shape
        statistics = np.zeros((len(terms), len(genes)), dtype=np.float32)
        for columns in blocks(len(genes), _TILE_ROWS // count):  # tiles that stay in the cache
            right = self.values[genes[columns], np.arange(count)[:, None]].reshape(-1, samples)
            for rows in blocks(len(terms), _TILE_ROWS // count):
                products = terms[rows].reshape(-1, samples) @ right.T
                products = products.reshape(-1, count * count, len(right) // count)
                np.einsum("skt,skt->st", products, products, out=statistics[rows, columns])
        return statistics

    def p_values(self, statistics: ArrayLike, sources: ArrayLike, targets: ArrayLike) -> Floats:
        """The p-value of each statistic, given its two genes. The three broadcast together."""
        given = np.broadcast_arrays(statistics, sources, targets)
        observed = given[0].ravel().astype(float) * _ROUNDING
        x, y = given[1].ravel(), given[2].ravel()
        kept = self.kept[x] * self.kept[y]
        p_values = np.exp(np.interp(observed * kept, *self.null))
        if len(tied := np.flatnonzero(kept < _NEARLY_UNTIED)):
            tighter = tail(observed[tied], self.shapes, x[tied], y[tied], self.values.shape[2])
            p_values[tied] = np.minimum(p_values[tied], tighter)
        return np.maximum(p_values, SMALLEST).reshape(given[0].shape)

    def least_statistic(self, p_value: float) -> float:
        """A statistic below which no pair reaches this p-value: a screen for `p_values`."""
        knots, log_tails = self.null
        least = np.interp(-np.log(p_value), -log_tails, knots)
        if self.kept.min() ** 2 < _NEARLY_UNTIED:
            # Each pair's limit has variance 2, and lies between a chi-square and a normal.
            mean = self.shapes.spectrum.sum(axis=1).min() ** 2
            excess = min(chdtri(1, p_value) - 1, -np.sqrt(2) * ndtri(p_value))
            least = min(least, 0.95 * (mean + excess) / (self.values.shape[2] - 1))
        return float(least)

    def signs(self, sources: Indices, targets: Indices, statistics: ArrayLike = np.inf) -> Indices:
        """For each pair, 1 or -1 if its largest cross-product is the monotone one; otherwise 0.

        Given the pairs' statistics, it stops as soon as no other cross-product can be larger.
        """
        totals = np.full(len(sources), statistics, dtype=float)
        pairs, signs = np.column_stack([sources, targets]), np.empty(len(totals), np.int8)
        for part in batches(self.values, pairs):
            signs[part] = _signs(*among(self.values, pairs[part]), totals[part])
        return signs


def cosine_terms(values: Held) -> Terms:
    """The CID test on a matrix of genes x samples."""
    return _terms(values, cosines=True)


def rank_terms(values: Held) -> Terms:
    """The same test with the rank as the only term: its statistic is Spearman's rho, squared."""
    return _terms(values, cosines=False)


def _terms(values: Held, cosines: bool) -> Terms:
    basis, kept, scales, parts = _basis(values.shape[1], cosines), *np.ones((2, len(values))), []
    terms: TermValues
    if isinstance(values, SparseRows):
        terms = SparseTerms(values, basis, scales)
    else:
        terms = np.empty((len(values), *basis.shape), dtype=np.float32)
    for block in blocks(len(values), max(_LEAST_GENES, _BLOCK_VALUES // basis.size)):
        shared = terms[block] if isinstance(terms, SparseTerms) else by_rank(values[block], basis)
        kept[block] = np.linalg.norm(shared @ shared.transpose(0, 2, 1), axis=(1, 2))
        scales[block] = np.where(kept[block] > 1e-20, kept[block], np.inf) ** -0.5
        shared *= scales[block, None, None].astype(shared.dtype)
        if isinstance(terms, np.ndarray):
            terms[block] = shared
        parts.append(shapes(shared))
    found = Shapes(*(np.concatenate(part, dtype=float) for part in zip(*parts, strict=True)))
    return Terms(terms, kept, found, cosines)


def _basis(samples: int, cosines: bool) -> Floats:
    """Terms x ranks, for a gene without ties."""
    u = (np.arange(samples) + 0.5) / samples
    k = np.arange(1, min(TERMS, samples - 1) + 1)[:, None]
    basis = np.cos(np.pi * k * u) / np.sqrt(k) if cosines else unit_rows(u[None])
    return basis / np.sqrt(np.linalg.norm(basis @ basis.T))


@lru_cache(maxsize=64)
def _untied_null(samples: int, cosines: bool) -> tuple[Floats, Floats]:
    basis = _basis(samples, cosines)
    shape = shapes(basis[None])
    fall = (samples - 1) / (2 * shape.spectrum[0, 0] ** 2)  # of the limit's log tail, at the least
    if samples <= _EXACT_SAMPLES:
        knots, log_tails = permutation_tail(basis)
        last = log_tails[-1] - fall * (1 - knots[-1])  # beyond the table, the true tail is steeper
        return np.append(knots, max(1, knots[-1])), np.append(log_tails, last)
    knots = np.linspace(0, np.sqrt(min(1, 750 / fall)), 2000) ** 2
    gene = np.zeros(len(knots), dtype=np.intp)
    return knots, np.log(np.maximum(tail(knots, shape, gene, gene, samples), SMALLEST))


@kernel
def _signs(terms: Floats, pairs: Indices, totals: Floats) -> Indices:
    (_, count, samples), sources, targets = terms.shape, pairs[:, 0], pairs[:, 1]
    signs = np.zeros(len(sources), dtype=np.int8)
    for pair in range(len(sources)):
        largest, unseen = 0.0, totals[pair] / _ROUNDING
        for cell in range(count * count):
            x, y = terms[sources[pair], cell // count], terms[targets[pair], cell % count]
            product = np.float32(0)
            for sample in range(samples):
                product += x[sample] * y[sample]
            square = float(product) ** 2
            if square > largest:
                largest, signs[pair] = square, np.sign(product) * (cell == 0)
            unseen -= square
            if largest > unseen:
                break
    return signs
