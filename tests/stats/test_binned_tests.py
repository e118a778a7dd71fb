import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from grnflow.stats.corrections import BINS, BinnedTests, count_bins

METHODS = {"bh": "fdr_bh", "by": "fdr_by", "holm": "holm", "bonferroni": "bonferroni"}


def corrected(statistics, correction):
    histogram = np.zeros(BINS, int)
    count_bins(statistics, histogram)
    family = BinnedTests(histogram, correction)

    def fetch(low, high):
        return np.unique(statistics[(statistics >= low) & (statistics < high)], return_counts=True)

    return family, family.cutoff(0.05, fetch)


@pytest.mark.parametrize("correction", [*METHODS, "none"])
@pytest.mark.parametrize("decimals", [3, 12])
def test_the_threshold_is_exact_where_many_values_crowd_around_it(correction, decimals):
    def expected(statistics):
        p = stats.chi2.sf(statistics, 1)
        return p if correction == "none" else multipletests(p, method=METHODS[correction])[1]

    rng = np.random.default_rng(0)
    statistics = np.append(rng.normal(2, 2, 20_000) ** 2, 1100).round(decimals)
    for _ in range(3):
        nearest = np.argsort(np.abs(expected(statistics) - 0.05))[:20]
        statistics[nearest] = rng.normal(statistics[nearest[0]], 0.004, 20).round(decimals)
    family, cutoff = corrected(statistics, correction)
    q = expected(statistics)
    np.testing.assert_array_equal(statistics >= cutoff, q <= 0.05)
    np.testing.assert_allclose(family.q_values(statistics[q <= 0.05]), q[q <= 0.05], rtol=3e-3)


def test_nothing_passes_in_a_null_or_an_empty_family():
    assert corrected(np.linspace(0, 4, 100), "bh")[1] == np.inf
    assert corrected(np.empty(0), "bh")[1] == np.inf
