"""Analytic tails of the summed squared cross-products of two genes' terms, under permutation.

With many samples, (N - 1) times the statistic is a sum of chi-squares, weighted by the products of
the two genes' eigenvalues. That limit is far too light where a few samples carry a gene, as with
counts that are mostly zero: the statistic then counts rare coincidences, as a Poisson variable
does. So it is first tempered into the normal deviate that is as rare as that count.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtr

from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.compiled import kernel

SMALLEST = 1e-300
"""The floor of a p-value, which is never 0."""


class Shapes(NamedTuple):
    """What the null distribution needs to know of each gene."""

    spectrum: Floats
    """Genes x terms: the eigenvalues of the terms' cross-products, largest first."""
    skew: Floats
    """The skewness of the leading principal term, or what its kurtosis amounts to, if more."""
    gap: Floats
    """The widest gap between that term's values, in standard deviations."""


def shapes(terms: Floats) -> Shapes:
    """The shapes of centred terms, genes x terms x samples."""
    spectrum, axes = np.linalg.eigh(terms @ terms.transpose(0, 2, 1))
    spectrum = np.maximum(spectrum[:, ::-1], 0)
    variance = np.maximum(spectrum[:, :1], 1e-30) / terms.shape[2]
    leading = np.einsum("gk,gkn->gn", axes[:, :, -1], terms) / np.sqrt(variance)
    leverage = np.einsum("gkn,gkn->gn", terms, terms) / variance
    kurtosis = (leverage**2).sum(axis=1) / np.maximum(leverage.sum(axis=1), 1)
    skew = np.abs((leading**2 * leading).mean(axis=1))
    gap = np.diff(np.sort(leading)).max(axis=1)
    return Shapes(spectrum, np.maximum(skew, np.sqrt(np.maximum(kurtosis - 2.5, 0))), gap)


def correlation_shapes(vectors: Floats, samples: float = 0, leeway: float = 2) -> Shapes:
    """The shapes of unit vectors, genes x samples, for `correlation_tail`.

    Student's t is exact for normal values, so any departure from them counts, less some `leeway`
    for its noise. `samples` is their independent number, if that is less.
    """
    width, squares = vectors.shape[1], vectors**2
    samples = samples or width
    squared_skew = width * np.einsum("gn,gn->g", squares, vectors) ** 2
    kurtosis = width * np.einsum("gn,gn->g", squares, squares) - 3 * (samples - 1) / (samples + 1)
    departure = np.maximum(squared_skew, np.abs(kurtosis)) - leeway / math.sqrt(samples)
    gap = math.sqrt(width) * np.diff(np.sort(vectors)).max(axis=1, initial=0)
    return Shapes(np.ones((len(vectors), 1)), np.sqrt(np.maximum(departure, 0)), gap)


def correlation_tail(r: Floats, genes: Shapes, x: Indices, y: Indices, samples: int) -> Floats:
    """Two-sided p-values of correlations: Student's t, on the tempered correlation."""
    r = tempered_correlations(r, genes, x, y, samples)
    return np.maximum(2 * stdtr(samples - 2, -r * np.sqrt((samples - 2) / (1 - r**2))), SMALLEST)


def tempered_correlations(
    r: Floats, genes: Shapes, x: Indices, y: Indices, samples: float
) -> Floats:
    """The sizes of correlation that are as rare between normal genes as these are."""
    root = math.sqrt(samples - 1)
    deviates = _tempered(np.abs(r, dtype=float) * root, genes, x, y, samples)
    return np.minimum(deviates / root, 1 - 1e-9)


def tail(statistics: Floats, genes: Shapes, x: Indices, y: Indices, samples: int) -> Floats:
    """P-values of the statistics of genes x and y, which are flat arrays of one length."""
    largest = np.maximum(genes.spectrum[x, 0] * genes.spectrum[y, 0], 1e-300)
    deviates = _tempered(np.sqrt((samples - 1) * statistics / largest), genes, x, y, samples)
    return ndtr(-_saddlepoint(deviates**2, genes.spectrum, x, y))


def _tempered(deviates: Floats, genes: Shapes, x: Indices, y: Indices, samples: float) -> Floats:
    """The normal deviates that are as rare as these standardised cross-products of genes x and y.

    Half a step comes off, as in Yates's correction. The result is the root of the deviance of a
    Poisson variable with the cross-product's skewness.
    """
    root = math.sqrt(samples - 1)
    deviates = np.maximum(deviates - genes.gap[x] * genes.gap[y] / (2 * root), 0)
    excess = np.maximum(deviates * genes.skew[x] * genes.skew[y] / root, 1e-6)
    return deviates * np.sqrt(2 * ((1 + excess) * np.log1p(excess) - excess)) / excess


@kernel
def _saddlepoint(values: Floats, spectrum: Floats, x: Indices, y: Indices) -> Floats:
    """Normal deviates of weighted sums of chi-squares, by Barndorff-Nielsen's formula.

    The weights are the products of two spectra, relative to the largest.
    """
    count = spectrum.shape[1]
    weights = np.empty(count * count)
    deviates = np.full(len(values), -np.inf)
    for pair, value in enumerate(values):
        if value < 1e-6:
            continue
        largest = spectrum[x[pair], 0] * spectrum[y[pair], 0]
        for j in range(count):
            for k in range(count):
                weights[j * count + k] = spectrum[x[pair], j] * spectrum[y[pair], k] / largest
        if abs(value - weights.sum()) < 1e-2:  # the formula is 0 / 0 at the mean
            value = weights.sum() - 1e-2
        tilt = 1 - 1 / value
        for _ in range(50):  # Newton's method on 1 / mean, which is nearly linear in the tilt
            mean, slope, determinant = 0.0, 0.0, 1.0
            for weight in weights:
                tilted = weight / (1 - tilt * weight)
                mean += tilted
                slope += tilted * tilted
                determinant *= 1 - tilt * weight
            if mean - value < 1e-9 * value:
                break
            tilt -= (mean / value - 1) * mean / slope
        root = math.copysign(math.sqrt(tilt * value + math.log(determinant)), tilt)
        deviates[pair] = root + math.log(tilt * math.sqrt(slope / 2) / root) / root
    return deviates
