from itertools import product

import numpy as np
import pytest
from scipy import stats

from grnflow.engines.cid import directness as module
from grnflow.engines.cid.directness import cosines_per_gene, directness, residual_terms
from grnflow.stats.dependence import cosine_terms


def slow_lot(x, y, given, lot):
    """What the fit leaves of both genes' terms, and of each sample."""
    n = len(x)

    def cosines(values, count):
        u = (stats.rankdata(values) - 0.5) / n
        return np.array([np.cos(np.pi * k * u) / np.sqrt(k) for k in range(1, count + 1)])[:, lot]

    design = np.vstack([np.ones(len(lot)), *(cosines(z, cosines_per_gene(n)) for z in given)]).T
    if len(given) > 1:
        stretched = np.arctanh(0.98 * cosines(y, 1)[0] / abs(cosines(y, 1)).max())
        fit = np.tanh(design @ np.linalg.lstsq(design, stretched)[0] - stretched.mean())
        curves = np.polynomial.chebyshev.chebvander(fit / abs(fit).max(), cosines_per_gene(n))
        design = np.hstack([design, curves[:, 2:]])
    left = np.eye(len(lot)) - design @ np.linalg.pinv(design)
    return cosines(x, 4) @ left, cosines(y, 4) @ left, np.diag(left)


def slow_parts(x, y, given, lots=1):
    """The statistic, and the products whose signs the null flips."""
    dealt = [[i for i in range(len(x)) if i // 16 % lots == lot] for lot in range(lots)]
    x, y, left = map(np.hstack, zip(*(slow_lot(x, y, given, lot) for lot in dealt), strict=True))
    products = np.array([a * b for a in x for b in y])
    return (products.sum(axis=1) ** 2).sum(), products / np.sqrt(left)


def shifted_chi_square(statistic, mean, variance, third):
    return stats.pearson3.sf(statistic, third / variance**1.5, mean, np.sqrt(variance))


def p_value(values):
    return directness(cosine_terms(values).values, [0], [1], [[-1, *range(2, len(values))]])[0]


def test_cumulants_are_those_of_all_sign_flips():
    values = np.random.default_rng(0).normal(size=(3, 13))
    statistic, products = slow_parts(values[0], values[1], values[2:])
    null = ((np.array(list(product([1, -1], repeat=13))) @ products.T) ** 2).sum(axis=1)
    expected = shifted_chi_square(statistic, null.mean(), null.var(), stats.moment(null, 3))
    assert p_value(values) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("samples", "given", "lots"), [(40, 1, 1), (90, 3, 1), (700, 2, 1), (700, 2, 3)]
)
def test_matches_the_matrix_formula(samples, given, lots, monkeypatch):
    monkeypatch.setattr(module, "LOT_SAMPLES", samples // lots)
    values = np.random.default_rng(1).normal(size=(2 + given, samples))
    values[:2] += values[2]
    statistic, products = slow_parts(values[0], values[1], values[2:], lots)
    gram = products.T @ products
    off = gram - np.diag(np.diag(gram))
    cumulants = np.trace(gram), 2 * (off**2).sum(), 8 * (off @ off * off).sum()
    assert p_value(values) == pytest.approx(shifted_chi_square(statistic, *cumulants), rel=5e-3)


def test_each_lots_residuals_return_to_their_samples(monkeypatch):
    monkeypatch.setattr(module, "LOT_SAMPLES", 300)
    values = np.random.default_rng(4).normal(size=(2, 650)).cumsum(axis=0)
    left = residual_terms(cosine_terms(values).values, [1], [[0, -1]])[0]
    lot = np.flatnonzero(np.arange(650) // 16 % 2)
    expected = slow_lot(values[0], values[1], values[:1], lot)[1]
    assert np.corrcoef(left[:, lot].ravel(), expected.ravel())[0, 1] > 1 - 1e-6


def test_only_the_tests_beyond_doubt_stop_early():
    values = np.random.default_rng(5).normal(size=(3, 4000)).cumsum(axis=0)
    tests = cosine_terms(values).values, [0, 1], [2, 2], [[1], [0]]
    whole, stopped = directness(*tests), directness(*tests, enough=1e-6)
    assert whole[1] < 1e-50 < 0.05 < whole[0]
    assert list(stopped) == [whole[0], 1e-6]


@pytest.mark.parametrize("shape", [np.positive, np.square, np.round])
def test_holds_its_level_and_has_power(shape):
    rng, rows = np.random.default_rng(2), np.arange(500)
    middle = rng.normal(size=(500, 100))
    ends = shape(middle) + 0.6 * rng.normal(size=(2, 500, 100))
    terms = cosine_terms(np.vstack([*ends, shape(middle) if shape is np.round else middle])).values
    indirect = directness(terms, rows, rows + 500, rows[:, None] + 1000)
    direct = directness(terms, rows + 1000, rows + 500, rows[:, None])
    assert 0.02 < (indirect <= 0.05).mean() <= 0.08
    assert (direct <= 0.05).mean() > 0.6


@pytest.mark.parametrize("samples", [4, 60])
def test_a_given_copy_leaves_nothing(samples):
    values = np.random.default_rng(3).poisson(3, size=(2, samples))[[0, 1, 0, 0]].astype(float)
    assert p_value(values) == 1
    assert not residual_terms(cosine_terms(values).values, [0], [[2]]).any()
