import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import grnflow
from grnflow import cid
from grnflow.engines.cid.binned import cid_both_ways
from grnflow.engines.cid.permutations import PartialTest, candidate_kernels
from grnflow.errors import UserError
from grnflow.runtime.context import Context
from grnflow.stats import cid as module
from grnflow.stats.resampling import shuffles

REFERENCE = Path(__file__).parents[1] / "reference"


def spread(v):
    spreads = v.std(ddof=1), stats.iqr(v, scale="normal"), 1.4826 * stats.median_abs_deviation(v)
    return min(s for s in spreads if s > 0)


def slow_cid(y, *predictors):
    if not predictors:
        return 0
    n = len(y)
    h = 1.06 * n ** (-1 / (5 + len(predictors)))
    w = np.prod([np.exp(-(((x[:, None] - x) / (h * spread(x))) ** 2) / 2) for x in predictors], 0)
    gaps = (y[:, None] - y) / spread(y)
    conditional = stats.norm.cdf(gaps / h) @ (w / w.sum(axis=1, keepdims=True)).T
    f = stats.norm.cdf(gaps / (1.587 * n ** (-1 / 3))).mean(axis=1)
    return ((conditional - f[:, None]) ** 2).sum() / (n * (f * (1 - f)).sum())


def slow_pcid(y, x, *given):
    base = slow_cid(y, *given)
    return (slow_cid(y, x, *given) - base) / (1 - base)


def awkward(kind):
    """Four related genes."""
    rng = np.random.default_rng(3)
    values = rng.normal(size=(4, 4 if kind == "four samples" else 27))
    values += 0.4 * values[0]
    if kind == "ties":
        return np.maximum(values.round(), 0)
    if kind == "nearly constant":
        return 1000 + 1e-6 * values
    if kind == "duplicates":
        return values[[0, 0, 1, 1]]
    return np.exp(4 * values) if kind == "outliers" else values


KINDS = ["plain", "ties", "nearly constant", "duplicates", "outliers", "four samples"]


def test_values_match_r():
    genes = pd.read_csv(REFERENCE / "expression.tsv", sep="\t", index_col=0).T
    for row in pd.read_csv(REFERENCE / "cid.tsv", sep="\t", keep_default_na=False).itertuples():
        y, x = genes[row.y], genes[row.x]
        given = [genes[gene] for gene in row.given.split(",") if gene]
        found = grnflow.pcid(y, x, given) if given else grnflow.cid(y, x)
        assert found == pytest.approx(row.value, abs=1e-7)


@pytest.mark.parametrize("kind", KINDS)
def test_values_match_the_formula(kind, monkeypatch):
    y, x, *given = values = awkward(kind)
    both = cid_both_ways(np.array([[0, 1]]), values, Context())[0]
    assert both == pytest.approx([slow_cid(y, x), slow_cid(x, y)], abs=1e-5)
    monkeypatch.setattr(module, "_BLOCK_VALUES", 200)
    assert grnflow.cid(y, x) == pytest.approx(slow_cid(y, x), abs=1e-7)
    assert grnflow.pcid(y, x, given) == pytest.approx(slow_pcid(y, x, *given), abs=1e-7)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("given", [0, 1])
def test_permutation_counts_match_a_loop(kind, given):
    values = awkward(kind)
    scaled, orders = (
        module.robustly_scaled(values),
        shuffles(np.random.default_rng(0), 25, len(values.T)),
    )
    y, others = values[0], values[3 : 3 + given]
    test, kernels = (
        PartialTest(scaled[0], scaled[3 : 3 + given]),
        candidate_kernels(scaled[1:3], given + 1),
    )
    observed = [slow_pcid(y, x, *others) for x in values[1:3]]
    assert test.values(kernels) == pytest.approx(observed, abs=1e-7)

    permuted = np.array(
        [[slow_pcid(y, x[np.argsort(o)], *others) for o in orders] for x in values[1:3]]
    )
    for levels in np.array(observed), permuted[:, 0], np.quantile(permuted, 0.6, axis=1):
        expected = (permuted >= levels[:, None] - 1e-7).sum(axis=1)
        assert list(test.exceedances(kernels, levels, orders, np.array([25, 25]))) == list(expected)
        cut = test.exceedances(kernels, levels, orders, np.array([2, -1]))
        assert list(cut) == [min(expected[0], 3), 0]


@pytest.mark.parametrize("shape", [np.positive, np.exp, lambda v: np.maximum(v, 1)])
def test_binned_values_are_close(shape):
    rng = np.random.default_rng(0)
    y, x = values = shape(rng.normal(size=(2, 400)) * 0.7 + rng.normal(size=400))
    both = cid_both_ways(np.array([[0, 1]]), values, Context())[0]
    assert both == pytest.approx([grnflow.cid(y, x), grnflow.cid(x, y)], abs=0.003)


def test_given_is_one_array_or_a_list_of_any_array_likes():
    y, x, z, _ = awkward("plain")
    expected = slow_pcid(y, x, z)
    for given in z, [z], list(z), (pd.Series(z),):
        assert grnflow.pcid(list(y), tuple(x), given) == pytest.approx(expected)
    assert grnflow.pcid(y, x, []) == grnflow.cid(y, x)


@pytest.mark.parametrize(
    ("x", "given", "message"),
    [
        ([1, np.nan, 3, 4], [], "x has NaN"),
        ([1, 2, 3], [], "unequal lengths, 4 and 3"),
        ([2, 2, 2, 2], [], "x is constant"),
        (list("abcd"), [], "x must hold one number"),
        ([[1, 2], [3, 4]], [], "one-dimensional"),
        ([1, 2, 3, 4], [[1, 2, 3, 5], [0, 0, 0, 0]], r"given\[1\] is constant"),
        ([1, 2, 3, 4], np.arange(8).reshape(4, 2), "samples in rows"),
        ([1, 2, 3, 4], [[1, 2, 3, 5], [1, 2]], "given must hold one number"),
    ],
)
def test_bad_input_is_named(x, given, message):
    with pytest.raises(UserError, match=message):
        grnflow.pcid([1, 3, 2, 4], x, given)


def test_memory_stays_below_a_square_matrix(monkeypatch):
    monkeypatch.setattr(module, "_BLOCK_VALUES", 50_000)
    y, x = np.random.default_rng(0).normal(size=(2, 1500))
    tracemalloc.start()
    cid(y, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 1500**2 / 4
