import numpy as np
import pytest
from scipy import stats

from benchmarks.designs import groups
from grnflow.prepare.design.contrasts import make_strata
from grnflow.stats.strata import paired_products
from grnflow.stats.transforms import unit_rows


def replicated(rng, genes, conditions, replicates=3):
    rows = unit_rows(groups(rng, genes, [replicates] * conditions)[0])
    labels = np.repeat(np.arange(conditions), replicates)
    return rows, make_strata(rows[:50], rows[:0], [labels], 0 * labels)


def p_values(strata, rows):
    half = np.arange(len(rows) // 2)
    return strata.p_values(strata.split(rows), half, half + len(half))


def test_products_match_the_obvious_way():
    rng = np.random.default_rng(0)
    parts, (x, y) = rng.normal(size=(9, 20)).astype(np.float32), rng.integers(9, size=(2, 30))
    slow = np.add.reduceat(parts[x] * parts[y], [0, 1, 7], axis=1).T
    got = paired_products(parts, x, parts, y, np.array([0, 1, 7, 20]))
    np.testing.assert_allclose(got, slow, atol=1e-5)


def test_the_strata_keep_every_correlation():
    rows, strata = replicated(np.random.default_rng(0), 60, 7)
    moved = strata.coordinates(rows)
    np.testing.assert_allclose(moved @ moved.T, rows @ rows.T, atol=1e-9)
    np.testing.assert_allclose(strata.dimensions, [6, 14], rtol=0.05)


@pytest.mark.parametrize("conditions", [4, 8, 20])
def test_unrelated_genes_hold_every_level(conditions):
    rows, strata = replicated(np.random.default_rng(conditions), 100_000, conditions)
    found = p_values(strata, rows)
    for level in 0.05, 0.01, 0.001:
        assert np.sum(found <= level) <= stats.binom.isf(0.001, len(found), level)
    assert conditions < 8 or np.mean(found <= 0.05) > 0.02


def test_exact_replicates_give_students_test_on_the_conditions():
    rng = np.random.default_rng(0)
    _, strata = replicated(rng, 50, 30)
    x, noise = rng.normal(size=(2, 200, 30))
    y = 0.5 * x + noise
    found = p_values(strata, unit_rows(np.repeat(np.vstack([x, y]), 3, axis=1)))
    students = stats.pearsonr(x, y, axis=1).pvalue
    assert np.all(found >= students * 0.999)
    assert np.median(found / students) < 1.25


def test_shuffles_give_the_spread_of_unrelated_genes():
    rng = np.random.default_rng(0)
    rows, strata = replicated(rng, 4000, 8)
    x, y = strata.coordinates(rows).reshape(2, 2000, -1)
    orders, factors = strata.shuffles(rng, 2000)
    shuffled = np.vecdot(x, np.take_along_axis(x, orders, axis=1) * factors)
    expected = np.mean(np.sum(strata.shares(rows[:2000]) ** 2 / strata.dimensions, axis=1))
    assert shuffled.var() == pytest.approx(expected, rel=0.15)
    chance = 1 / (strata.effective_samples(rows, rows) - 1)
    assert np.vecdot(x, y).var() == pytest.approx(chance, rel=0.15)
