"""The directness test: whether two genes are still related once other genes are accounted for.

Both genes' cosine terms are projected off smooth functions of each given gene. The statistic is
the marginal test's, on the residuals. If the given genes explain the relation, each sample's
products of residuals have mean zero, whatever their spread. So the null distribution is that of
the products under random signs: a shifted chi-square with its first three cumulants.

Thousands of samples are dealt into lots, each with a fit of its own, which stays in the cache. The
sums run on from lot to lot, so a test can stop as soon as its outcome is beyond doubt.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from grnflow.engines.cid.constants import LOT_SAMPLES, SAMPLES_FOR_FINE_FITS
from grnflow.stats.arrays import Floats, Indices, renumbered
from grnflow.stats.compiled import kernel
from grnflow.stats.tails import SMALLEST

_RUN = 16
"""Samples are dealt so many at a time: a line of the cache."""
_ROWS = 12
_SPANNED = 1e-6
"""A vector with less of its square left after a projection lies in the span, but for rounding."""
_RESOLVED = 1e-5
"""The least square of a unit combination of unit waves that their float32 products can resolve."""


def cosines_per_gene(samples: int) -> int:
    """More samples can see a smaller misfit. The terms of a gene that follows a U-shape need 8."""
    least = 4 if samples < SAMPLES_FOR_FINE_FITS else 8
    return min(max(round(1.7 * samples ** (1 / 3)), least), 12)


def directness(
    terms: Floats, x: Indices, y: Indices, given: Indices, enough: float = SMALLEST
) -> Floats:
    """P-values for genes x[i] and y[i] being unrelated, given the genes given[i].

    `terms` is genes x terms x samples, and `given` is tests x genes, where -1 stands for none.
    Neighbouring tests with the same y and given genes share their work. With several lots, a test
    stops at a p-value of `enough`, and none is reported below it.
    """
    _, count, samples = terms.shape
    genes, p_values, undecided = np.column_stack([x, y, given]), np.ones(len(x)), np.arange(len(x))
    lots, cosines = list(_lots(samples)), cosines_per_gene(samples)
    least = enough if len(lots) > 1 else SMALLEST
    sums = np.zeros((len(x), 2 * count**2 + 2, max(count**2, 3)))
    for lot in lots:
        own, places = _dealt(terms, genes[undecided], lot)
        found = _test(own, places, cosines, np.float32(samples), undecided, sums)
        p_values[undecided] = np.maximum(_tail(*found.T), least)
        if not len(undecided := undecided[p_values[undecided] > least]):
            break
    return p_values


def residual_terms(terms: Floats, genes: Indices, given: Indices) -> Floats:
    """Genes x terms x samples: what each gene's row of `given` leaves of its terms."""
    left, samples = np.empty((len(genes), *terms.shape[1:]), np.float32), terms.shape[2]
    for lot in _lots(samples):
        own, places = _dealt(terms, np.column_stack([genes, given]), lot)
        _residuals(own, places, cosines_per_gene(samples), lot, left)
    return left


def _lots(samples: int) -> Iterator[Indices]:
    """Each lot is spread over all the samples, whose order may follow a gene."""
    count = max(samples // LOT_SAMPLES, 1)
    dealt = np.arange(samples) // _RUN % count
    return (np.flatnonzero(dealt == lot) for lot in range(count))


def _dealt(terms: Floats, genes: Indices, lot: Indices) -> tuple[Floats, Indices]:
    """Some genes' terms in one lot, and the genes' places among them, in which -1 stays."""
    distinct, places = renumbered(genes)
    return _take(terms, distinct, lot), places


def _tail(statistic: Floats, mean: Floats, variance: Floats, third: Floats) -> Floats:
    testable = variance > 1e-4 * mean**2  # not if nothing is left, or only one sample
    variance = np.where(testable, variance, 1)
    freedom = 8 / np.maximum(third / variance**1.5, 0.1) ** 2
    chi_square = np.maximum(freedom + (statistic - mean) * np.sqrt(2 * freedom / variance), 0)
    return np.where(testable, chdtrc(freedom, chi_square), 1)


@kernel
def _take(terms: Floats, genes: Indices, lot: Indices) -> Floats:
    taken = np.empty((len(genes), terms.shape[1], len(lot)), np.float32)
    for row in range(len(genes)):
        for k in range(terms.shape[1]):
            whole, part = terms[genes[row], k], taken[row, k]
            for i in range(len(lot)):
                part[i] = whole[np.uintp(lot[i])]
    return taken


@kernel
def _residuals(terms: Floats, genes: Indices, cosines: int, lot: Indices, out: Floats) -> None:
    """Each row of `genes` holds a gene, and those that are given."""
    for row in range(len(genes)):
        waves, weights = _span(terms, genes[row], cosines)
        left = _left(terms[genes[row, 0]], waves, weights)
        for k in range(len(left)):
            whole, part = out[row, k], left[k]
            for i in range(len(lot)):
                whole[np.uintp(lot[i])] = part[i]


@kernel
def _test(
    terms: Floats, genes: Indices, cosines: int, scale: np.float32, tests: Indices, sums: Floats
) -> Floats:
    """Add a lot to some tests' sums. Each row of `genes` holds x, y and the given genes."""
    found = np.zeros((len(tests), 4))
    for row in range(len(tests)):
        fresh = row == 0
        for k in range(1, genes.shape[1]):
            fresh |= genes[row, k] != genes[row - 1, k]
        if fresh:
            waves, weights = _span(terms, genes[row, 1:], cosines)
            y, inflation = _left(terms[genes[row, 1]], waves, weights), _inflation(waves, weights)
        x = _left(terms[genes[row, 0]], waves, weights)
        _add_products(x, y, scale, inflation, sums[tests[row]])
        _cumulants(sums[tests[row]], found[row])
    return found


@kernel
def _add_products(x: Floats, y: Floats, scale: np.float32, inflation: Floats, sums: Floats) -> None:
    """With the products in P, and the diagonal of P'P in D, the rows of `sums` are: P P', P D P',
    the products' totals, and the traces of D, D^2 and D^3."""
    count, samples = x.shape
    rows = count * count
    products, own = np.empty((2 * rows, samples), np.float32), np.zeros(samples, np.float32)
    for row in range(rows):
        a, b, plain, total = x[row // count], y[row % count], products[row], np.float32(0)
        for i in range(samples):
            product = scale * a[i] * b[i]  # of order 1, so cubes stay in range
            total += product
            plain[i] = product * inflation[i]
            own[i] += plain[i] * plain[i]
        sums[-2, row] += total
    for row in range(rows):
        plain, weighted = products[row], products[rows + row]
        for i in range(samples):
            weighted[i] = plain[i] * own[i]
    moments = products @ products[:rows].T
    for j in range(2 * rows):
        for k in range(rows):
            sums[j, k] += moments[j, k]
    traces = sums[-1]
    first, second, third = traces[0], traces[1], traces[2]
    for i in range(samples):
        value = float(own[i])
        first, second, third = first + value, second + value * value, third + value**3
    traces[0], traces[1], traces[2] = first, second, third


@kernel
def _cumulants(sums: Floats, out: Floats) -> None:
    """The statistic, and three cumulants of s'P'Ps over signs s."""
    rows, second, third = len(sums) // 2 - 1, -sums[-1, 1], 2 * sums[-1, 2]
    squares = sums[:rows] @ sums[:rows].T
    for j in range(rows):
        out[0] += sums[-2, j] * sums[-2, j]
        second += squares[j, j]
        for k in range(rows):
            third += sums[j, k] * (squares[j, k] - 3 * sums[rows + j, k])
    out[1], out[2], out[3] = sums[-1, 0], 2 * second, 8 * third


@kernel
def _inflation(waves: Floats, weights: Floats) -> Floats:
    """A fit shrinks each sample's residual according to its leverage. This factor undoes that."""
    rank, samples = waves.shape
    leverage = np.full(samples, 1 / samples, np.float32)
    for start in range(0, rank, _ROWS):  # the weights are a lower triangle
        end = min(start + _ROWS, rank)
        basis = weights[start:end, :end].copy() @ waves[:end]
        for k in range(len(basis)):
            for i in range(samples):
                leverage[i] += basis[k, i] * basis[k, i]
    for i in range(samples):
        leverage[i] = np.float32(1) / np.sqrt(max(np.float32(1) - leverage[i], np.float32(0.01)))
    return leverage


@kernel
def _span(terms: Floats, genes: Indices, cosines: int) -> tuple[Floats, Floats]:
    """The first cosines of each given gene's rank, centred, and weights that make an orthonormal
    basis of these waves. `genes` holds the gene to be fitted, and then the given ones.

    A gene that follows a sum of others has terms that are not sums of theirs. So with several
    given genes, the waves also hold curves of their joint fit.
    """
    _, count, samples = terms.shape
    most, end = 0, 0
    for gene in genes[1:]:
        most += cosines * (gene >= 0)
    most += (cosines - 1) * (most > cosines)
    waves, weights = np.empty((most, samples), np.float32), np.zeros((most, most), np.float32)
    for gene in genes[1:]:
        if gene >= 0:
            own, end = waves[end : end + cosines], end + cosines
            _chebyshev(terms[gene, 0], own[1:])
            for k in range(min(count, cosines)):
                for i in range(samples):
                    own[k, i] = terms[gene, k, i]
            _extend(waves[:end], cosines, weights)
    if end < most:
        additive = weights[:end, :end].copy()
        _chebyshev(_joint_fit(terms[genes[0], 0], waves[:end], additive), waves[end:])
        _extend(waves, cosines - 1, weights)
    return waves, weights


@kernel
def _extend(waves: Floats, count: int, weights: Floats) -> None:
    """Centre the last waves and give each its row of weights, which stays 0 if it adds nothing.

    This is Gram and Schmidt's process, on the waves' products in place of the waves.
    """
    start = len(waves) - count
    _centre(waves[start:])
    products = waves[start:] @ waves.T
    for k in range(start, len(waves)):
        own, row = products[k - start], weights[k]
        left, row[k] = float(own[k]), 1
        for j in range(k):
            earlier = weights[j]
            share = _dot(earlier[: j + 1], own)
            left -= float(share) ** 2
            for i in range(j + 1):
                row[i] -= share * earlier[i]
        scale = np.float32(1 / np.sqrt(left) if left > _RESOLVED * _dot(row, row) else 0)
        for i in range(k + 1):
            row[i] *= scale


@kernel
def _joint_fit(first: Floats, waves: Floats, weights: Floats) -> Floats:
    """The fit to a gene's first cosine, made on a nearly normal scale, where effects add up."""
    stretched, scale = np.empty_like(first), np.float32(0.98) / _largest(first)
    for i in range(len(first)):
        stretched[i] = _arctanh(scale * first[i])
    fit = weights @ (waves @ stretched) @ weights @ waves
    for i in range(len(fit)):
        fit[i] = _tanh(fit[i])
    return fit


@kernel
def _left(vectors: Floats, waves: Floats, weights: Floats) -> Floats:
    """What a constant and the waves leave of the vectors."""
    left = vectors @ waves.T @ weights.T @ weights @ waves
    for k in range(len(vectors)):
        vector, rest, mean = vectors[k], left[k], _mean(vectors[k])
        for i in range(len(rest)):
            rest[i] = vector[i] - mean - rest[i]
        if _dot(rest, rest) <= _SPANNED * _dot(vector, vector):
            for i in range(len(rest)):
                rest[i] = 0
    return left


@kernel
def _chebyshev(first: Floats, waves: Floats) -> None:
    """Fill the rows with cos(2 t), cos(3 t) and so on, given a multiple of cos(t)."""
    cosine, scale = np.empty_like(first), np.float32(1) / _largest(first)
    for i in range(len(first)):
        cosine[i] = first[i] * scale
    before, last = np.ones_like(first), cosine
    for k in range(len(waves)):
        wave = waves[k]
        for i in range(len(first)):
            wave[i] = np.float32(2) * cosine[i] * last[i] - before[i]
        before, last = last, wave


@kernel
def _centre(waves: Floats) -> None:
    """Centre each row and give it unit length, or zero if it is constant."""
    for k in range(len(waves)):
        wave, mean, square = waves[k], _mean(waves[k]), np.float32(0)
        for i in range(len(wave)):
            square += (wave[i] - mean) * (wave[i] - mean)
        varies = square > _SPANNED * len(wave) * mean * mean
        scale = np.float32(1) / np.sqrt(square) if varies else np.float32(0)
        for i in range(len(wave)):
            wave[i] = (wave[i] - mean) * scale


@kernel
def _largest(values: Floats) -> np.float32:
    """The largest size, and never 0. Compared as integers, which keep the order and vectorise."""
    bits, largest = values.view(np.int32), np.int32(1 << 23)
    for i in range(len(bits)):
        largest = np.int32(max(largest, np.int32(bits[i] & 0x7FFFFFFF)))
    return np.int32(largest).view(np.float32)


@kernel
def _tanh(t: np.float32) -> np.float32:
    """Lambert's continued fraction, to 1e-4 at worst, in arithmetic that vectorises."""
    t = min(max(t, np.float32(-5)), np.float32(5))
    above, below = np.float32(13), np.float32(1)
    for odd in (11, 9, 7, 5, 3, 1):
        above, below = np.float32(odd) * above + t * t * below, above
    return t * below / above


@kernel
def _arctanh(t: np.float32) -> np.float32:
    """Likewise, to 1e-5 within 0.98: three halvings, and a short series."""
    for _ in range(3):
        t /= np.float32(1) + np.sqrt(np.float32(1) - t * t)
    series = np.float32(0)
    for odd in (7, 5, 3, 1):
        series = series * t * t + np.float32(8 / odd)
    return t * series


@kernel
def _mean(values: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(len(values)):
        total += values[i]
    return total / np.float32(len(values))


@kernel
def _dot(a: Floats, b: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
