from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from grnflow.engines.ggm.triplets import Triplets
from grnflow.stats.transforms import midranks, unit_rows

REFERENCE = Path(__file__).parents[2] / "reference"
ALPHAS = 0.1, 0.05, 0.2


def triplets_of(below, pool):
    below, pool = unit_rows(midranks(below)), unit_rows(midranks(pool))
    return Triplets(below @ below.T, pool @ below.T, below.shape[1], ALPHAS)


def slow_triplet(x, y, z):
    """|D / se| if z interferes, else 0; from a numerical gradient and a general covariance."""
    n, c = len(x), stats.spearmanr([x, y, z], axis=1).statistic
    pairs = (0, 1), (0, 2), (1, 2)
    rho = np.array([c[pair] for pair in pairs])
    if np.abs(rho).max() > 1 - 1e-9:
        return 0

    def partial(r, a, b):
        return (r - a * b) / np.sqrt((1 - a**2) * (1 - b**2))

    def covariance(i, j, k, h):
        squares = c[i, k] ** 2 + c[i, h] ** 2 + c[j, k] ** 2 + c[j, h] ** 2
        triples = sum(c[m, i + j - m] * c[m, k] * c[m, h] for m in (i, j))
        triples += sum(c[m, k + h - m] * c[m, i] * c[m, j] for m in (k, h))
        return c[i, j] * c[k, h] * squares / 2 + c[i, k] * c[j, h] + c[i, h] * c[j, k] - triples

    def p_value(r, freedom):
        return 2 * stats.t.sf(abs(r) * np.sqrt(freedom / max(1 - r**2, 1e-16)), freedom)

    gradient = [1, 0, 0] - np.array([partial(*rho + 1e-20j * e).imag * 1e20 for e in np.eye(3)])
    sigma = np.array([[covariance(*one, *other) for other in pairs] for one in pairs]) / n
    size = abs(rho[0] - partial(*rho)) / np.sqrt(max(gradient @ sigma @ gradient, 1e-12))
    before = p_value(rho[0], n - 2) < ALPHAS[0]
    after = p_value(partial(*rho), n - 3) < ALPHAS[1]
    if before and after:
        return size * (2 * stats.norm.sf(size) < ALPHAS[2])
    return size * (before or after)


def test_statistics_match_ppcor():
    values = pd.read_csv(REFERENCE / "expression.tsv", sep="\t", index_col=0)
    expected = pd.read_csv(REFERENCE / "triplets.tsv", sep="\t")
    z, x, y = (values.index.get_indexer(expected[role]) for role in "zxy")
    found = triplets_of(values.to_numpy(), values.to_numpy()).statistics(z, x, y)
    for column in expected.columns[3:]:
        np.testing.assert_allclose(found[column], expected[column], rtol=1e-6)


@pytest.mark.parametrize("samples", [4, 7, 60])
def test_tally_matches_its_twin_on_ties_copies_and_near_constant_genes(samples):
    rng = np.random.default_rng(samples)
    values = rng.normal(size=(14, samples)) + rng.normal(size=(14, 1)) * rng.normal(size=samples)
    values[[1, 8]] = values[[1, 8]] > np.median(values[[1, 8]], axis=1, keepdims=True)
    values[2] = values[9] = values[0]
    values[[3, 10]] = np.eye(samples)[:2]
    below, pool = values[:7], values[7:]
    sizes = np.zeros((7, 7, 7))
    for z in range(7):
        for x, y in combinations(range(7), 2):
            sizes[z, x, y] = sizes[z, y, x] = slow_triplet(below[x], below[y], pool[z])
    sizes[sizes < 0.5] = 0
    triplets = triplets_of(below, pool)
    tally = triplets.tally(slice(None), 0.25)
    assert tally.counts.any()
    np.testing.assert_array_equal(tally.counts, (sizes > 0).sum(axis=2))
    np.testing.assert_allclose(tally.summed, sizes.sum(axis=(1, 2)) / 2, rtol=1e-6)
    np.testing.assert_allclose(tally.strongest, sizes.max(axis=2) ** 2, rtol=1e-6)
    np.testing.assert_array_equal(triplets.kept(np.arange(7), 0.25), np.nonzero(np.triu(sizes))[1:])


def test_missing_correlations_leave_their_triplets_out_of_the_family():
    triplets = triplets_of(*np.random.default_rng(0).normal(size=(2, 5, 20)))
    assert triplets.histogram(slice(None)).sum() == 5 * 10
    triplets.across[0, :2] = np.nan
    assert triplets.histogram(slice(None)).sum() == 4 * 10 + 3
