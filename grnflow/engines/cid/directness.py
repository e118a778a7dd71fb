"""The directness test: whether two genes are still related once other genes are accounted for.

Both genes' cosine terms are projected off smooth functions of each given gene. The statistic is
the marginal test's, on the residuals. If the given genes explain the relation, each sample's
products of residuals have mean zero, whatever their spread. So the null distribution is that of
the products under random signs: a shifted chi-square with its first three cumulants.
"""

import numpy as np
from scipy.special import chdtrc

from grnflow.engines.cid.constants import SAMPLES_FOR_FINE_FITS
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.compiled import kernel
from grnflow.stats.tails import SMALLEST

_TILE = 512
_SPANNED = 1e-6
"""A vector with less of its square left after a projection lies in the span, but for rounding."""


def cosines_per_gene(samples: int) -> int:
    """More samples can see a smaller misfit. The terms of a gene that follows a U-shape need 8."""
    least = 4 if samples < SAMPLES_FOR_FINE_FITS else 8
    return min(max(round(1.7 * samples ** (1 / 3)), least), 12)


def directness(terms: Floats, x: Indices, y: Indices, given: Indices) -> Floats:
    """P-values for genes x[i] and y[i] being unrelated, given the genes given[i].

    `terms` is genes x terms x samples, and `given` is tests x genes, where -1 stands for none.
    Neighbouring tests with the same y and given genes share their work.
    """
    x, y, given = (np.ascontiguousarray(rows, dtype=np.intp) for rows in (x, y, given))
    found = np.zeros((len(x), 4))
    _test(terms, x, y, given, cosines_per_gene(terms.shape[2]), found)
    statistic, mean, variance, third = found.T
    testable = variance > 1e-4 * mean**2  # not if nothing is left, or only one sample
    variance = np.where(testable, variance, 1)
    freedom = 8 / np.maximum(third / variance**1.5, 0.1) ** 2
    chi_square = np.maximum(freedom + (statistic - mean) * np.sqrt(2 * freedom / variance), 0)
    return np.where(testable, np.maximum(chdtrc(freedom, chi_square), SMALLEST), 1)


def residual_terms(terms: Floats, genes: Indices, given: Indices) -> Floats:
    """Genes x terms x samples: what each gene's row of `given` leaves of its terms."""
    left, cosines = terms[genes], cosines_per_gene(terms.shape[2])
    for own, y, others in zip(left, genes, np.ascontiguousarray(given, np.intp), strict=True):
        _project_off(own, _basis(terms, int(y), others, cosines))
    return left


@kernel
def _test(terms: Floats, x: Indices, y: Indices, given: Indices, cosines: int, out: Floats) -> None:
    for test in range(len(x)):
        fresh = test == 0 or y[test] != y[test - 1]
        for k in range(given.shape[1]):
            fresh |= given[test, k] != given[test - 1, k]
        if fresh:
            basis, left_of_y = _basis(terms, y[test], given[test], cosines), terms[y[test]].copy()
            _project_off(left_of_y, basis)
            inflation = _inflation(basis)
        left_of_x = terms[x[test]].copy()
        _project_off(left_of_x, basis)
        _cumulants(left_of_x, left_of_y, inflation, out[test])


@kernel
def _cumulants(x: Floats, y: Floats, inflation: Floats, out: Floats) -> None:
    """The statistic, and three cumulants of s'P'Ps over signs s, where P holds the products."""
    count, samples = x.shape
    rows = count * count
    totals, covariance, weighted = np.zeros(rows), np.zeros((rows, rows)), np.zeros((rows, rows))
    first = second = third = 0.0
    for start in range(0, samples, _TILE):
        size = min(_TILE, samples - start)
        products = np.empty((rows, size), np.float32)
        own, raised = np.zeros(size, np.float32), inflation[start:]  # own: the diagonal of P'P
        for row in range(rows):
            a, b, total = x[row // count, start:], y[row % count, start:], np.float32(0)
            for i in range(size):
                product = np.float32(samples) * a[i] * b[i]  # of order 1, so cubes stay in range
                total += product
                products[row, i] = product * raised[i]
                own[i] += products[row, i] * products[row, i]
            totals[row] += total
        _add_products(products, own, covariance, weighted)
        for i in range(size):
            value = float(own[i])
            first, second, third = first + value, second - value * value, third + 2 * value**3
    for j in range(rows):
        out[0] += totals[j] * totals[j]
        for k in range(rows):
            square = 0.0
            for m in range(rows):
                square += covariance[j, m] * covariance[k, m]
            second += covariance[j, k] * covariance[j, k]
            third += covariance[j, k] * (square - 3 * weighted[j, k])
    out[1], out[2], out[3] = first, 2 * second, 8 * third


@kernel
def _add_products(rows: Floats, weights: Floats, plain: Floats, weighted: Floats) -> None:
    """Add the rows' inner products to one matrix, and their weighted ones to another."""
    for j in range(len(rows)):
        for k in range(j + 1):
            total = weighted_total = np.float32(0)
            for i in range(len(weights)):
                total += rows[j, i] * rows[k, i]
                weighted_total += rows[j, i] * rows[k, i] * weights[i]
            plain[j, k] = plain[k, j] = plain[j, k] + total
            weighted[j, k] = weighted[k, j] = weighted[j, k] + weighted_total


@kernel
def _inflation(basis: Floats) -> Floats:
    """A fit shrinks each sample's residual according to its leverage. This factor undoes that."""
    rank, samples = basis.shape
    leverage = np.zeros(samples, np.float32)
    for k in range(rank):
        for i in range(samples):
            leverage[i] += basis[k, i] * basis[k, i]
    for i in range(samples):
        leverage[i] = 1 / np.sqrt(max(1 - 1 / samples - leverage[i], 0.01))
    return leverage


@kernel
def _basis(terms: Floats, y: int, given: Indices, cosines: int) -> Floats:
    """Orthonormal, centred rows that span the first cosines of each given gene's rank.

    A gene that follows a sum of others has terms that are not sums of theirs. So with several
    given genes, the rows also span curves of their joint fit to y.
    """
    _, count, samples = terms.shape
    basis, rank, genes = np.empty(((len(given) + 1) * cosines, samples), np.float32), 0, 0
    for gene in given:
        if gene >= 0:
            waves, genes = _chebyshev(terms[gene, 0], cosines), genes + 1
            for k in range(cosines):
                rank += _append(terms[gene, k] if k < count else waves[k + 1], basis[: rank + 1])
    if genes > 1:
        waves = _chebyshev(_joint_fit(terms[y, 0], basis[:rank]), cosines)
        for k in range(1, cosines):
            rank += _append(waves[k + 1], basis[: rank + 1])
    return basis[:rank]


@kernel
def _joint_fit(first: Floats, basis: Floats) -> Floats:
    """The fit to a gene's first cosine, made on a nearly normal scale, where effects add up."""
    stretched = _chebyshev(first, 1)[1]
    for i in range(len(first)):
        stretched[i] = np.arctanh(0.98 * stretched[i])
    fit = np.zeros(len(first), np.float32)
    for j in range(len(basis)):
        share = _dot(stretched, basis[j])
        for i in range(len(fit)):
            fit[i] += share * basis[j, i]
    for i in range(len(fit)):
        fit[i] = np.tanh(fit[i])
    return fit


@kernel
def _append(wave: Floats, basis: Floats) -> bool:
    """Put what is new in a wave in the last row of the basis, and say whether anything is."""
    row, mean = basis[-1], np.float32(0)
    for i in range(len(wave)):
        mean += wave[i] / np.float32(len(wave))
    for i in range(len(wave)):
        row[i] = wave[i] - mean
    _project_off(basis[-1:], basis[:-1])
    length = np.sqrt(_dot(row, row))
    for i in range(len(row)):
        row[i] /= length
    return bool(length > 0)


@kernel
def _chebyshev(first: Floats, highest: int) -> Floats:
    """Row k holds cos(k t), given a multiple of cos(t)."""
    waves, scale = np.empty((highest + 1, len(first)), np.float32), np.float32(0)
    for value in first:
        scale = max(scale, abs(value))
    for i in range(len(first)):
        waves[0, i], waves[1, i] = 1, first[i] / scale
    for k in range(2, highest + 1):
        for i in range(len(first)):
            waves[k, i] = np.float32(2) * waves[1, i] * waves[k - 1, i] - waves[k - 2, i]
    return waves


@kernel
def _project_off(vectors: Floats, basis: Floats) -> None:
    """Take each orthonormal row of the basis out of the vectors, in place."""
    for k in range(len(vectors)):
        vector = vectors[k]
        before = _dot(vector, vector)
        for j in range(len(basis)):
            share = _dot(vector, basis[j])
            for i in range(len(vector)):
                vector[i] -= share * basis[j, i]
        if _dot(vector, vector) <= _SPANNED * before:
            for i in range(len(vector)):
                vector[i] = 0


@kernel
def _dot(a: Floats, b: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
