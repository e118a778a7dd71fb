from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from grnflow.measures.cid import CidMeasure
from grnflow.stats.dependence import cosine_terms, rank_terms


def slow_terms(gene):
    n = len(gene)
    u = (stats.rankdata(gene, "ordinal") - 0.5) / n
    terms = np.array([np.cos(np.pi * k * u) / k**0.5 for k in range(1, min(5, n))])
    return np.array([terms[:, gene == value].mean(axis=1) for value in gene])


def slow_statistic(x, y):
    a, b = slow_terms(x), slow_terms(y)
    return ((a.T @ b) ** 2).sum() / np.sqrt(((a.T @ a) ** 2).sum() * ((b.T @ b) ** 2).sum())


def zero_heavy(rng, genes, samples, zeros):
    detected = np.arange(samples) < max(1, round(samples * (1 - zeros)))
    return rng.permuted(rng.integers(1, 6, (genes, samples)) * detected, axis=1).astype(float)


def all_p_values(terms, side):
    rows = np.arange(side)
    return terms.p_values(terms.statistic(rows, side + rows), rows[:, None], side + rows)


@pytest.mark.parametrize("samples", [4, 9, 70])
def test_statistic_matches_its_definition(samples):
    rng = np.random.default_rng(0)
    values = np.vstack([rng.normal(size=(3, samples)), zero_heavy(rng, 3, samples, 0.6)])
    expected = [[slow_statistic(x, y) for y in values[[5, 0, 3]]] for x in values]
    found = cosine_terms(values).statistic(slice(None), np.array([5, 0, 3]))
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_tiles_join_up():
    terms = cosine_terms(np.random.default_rng(0).normal(size=(300, 8)))
    expected = (np.einsum("sjn,tkn->stjk", terms.values, terms.values) ** 2).sum(axis=(2, 3))
    np.testing.assert_allclose(terms.statistic(slice(None), slice(None)), expected, atol=1e-5)


@pytest.mark.parametrize("make", [cosine_terms, rank_terms])
@pytest.mark.parametrize("gene", [range(8), [0, 0, 1, 2, 3, 4, 4, 5], [0, 0, 0, 0, 0, 1, 2, 2]])
def test_p_values_bound_the_enumerated_ones(make, gene):
    terms = make(np.array(list(permutations(gene)), dtype=float))
    statistics = terms.statistic(slice(1), slice(None))[0]
    exact = stats.rankdata(-statistics.round(5), "max") / len(statistics)
    ratio = terms.p_values(statistics, 0, np.arange(len(statistics))) / exact
    assert ratio.min() > 0.83
    if len(set(gene)) == len(gene):
        assert ratio.max() < 1.5


@pytest.mark.parametrize("samples", [20, 100])
@pytest.mark.parametrize("zeros", [0, 0.5, 0.9, 0.97])
def test_small_p_values_are_not_too_frequent(samples, zeros):
    rng = np.random.default_rng(1)
    values = zero_heavy(rng, 1200, samples, zeros) if zeros else rng.normal(size=(1200, samples))
    terms = cosine_terms(values)
    p_values = all_p_values(terms, 600)
    for level in 1e-2, 1e-3:
        assert (0 if zeros else 0.6) <= (p_values <= level).mean() / level < 1.2
        screened = terms.statistic(slice(600), slice(600, None)) < terms.least_statistic(level)
        assert screened.mean() > 0.5
        assert p_values[screened].min() > level


def test_few_samples_and_sparse_genes_reach_small_p_values():
    assert 2 / 87_178_291_200 < CidMeasure().perfect_p_value(14) < 1e-9
    twins = np.repeat(zero_heavy(np.random.default_rng(0), 1, 200, 0.9), 2, axis=0)
    assert all_p_values(cosine_terms(twins), 1) < 1e-15


def test_sample_order_and_outliers_do_not_matter():
    rng = np.random.default_rng(2)
    values = zero_heavy(rng, 20, 70, 0.7)
    changed = np.where(values == 5, 1e9, values)[:, rng.permutation(70)]
    found, expected = (all_p_values(cosine_terms(matrix), 10) for matrix in (changed, values))
    np.testing.assert_allclose(found, expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("relation", "sign"),
    [(np.square, 0), (lambda x: 0.4 * x, 1), (lambda x: -np.exp(x / 2), -1)],
)
def test_signs(relation, sign):
    rng = np.random.default_rng(3)
    x, rows = rng.normal(size=(300, 60)), np.arange(300)
    terms = cosine_terms(np.vstack([x, relation(x) + rng.normal(0, 0.5, x.shape)]))
    signs = terms.signs(rows, rows + 300)
    assert (signs == sign).mean() > 0.96
    statistics = terms.statistic(rows, rows + 300).diagonal()
    np.testing.assert_array_equal(terms.signs(rows, rows + 300, statistics), signs)


def test_a_constant_gene_is_related_to_nothing():
    terms = cosine_terms(np.array([np.ones(70), np.arange(70)]))
    assert all_p_values(terms, 1) == 1
