"""A view gives what plain NumPy gives, however the values are stored."""

import pickle

import numpy as np
import pytest
from scipy.sparse import csc_array, csr_array, csr_matrix

from grnflow.core import pieces, pooling, spool
from grnflow.core.view import View, detected, present, squared
from grnflow.runtime.machine import cache_folder


def with_stored_zeros(values):
    matrix = csc_array(np.where(values == 0, 99, values))
    matrix.data[matrix.data == 99] = 0
    return matrix


STORAGES = {
    "dense": np.array,
    "dense by sample": np.asfortranarray,
    "csr": csr_array,
    "csr matrix": csr_matrix,
    "csc": csc_array,
    "unsorted": lambda values: csr_array(values[:, ::-1])[:, np.arange(values.shape[1])[::-1]],
    "stored zeros": with_stored_zeros,
    "spooled": lambda values: spool.spooled([csr_array(values)], cache_folder()),
    "spooled by sample": lambda values: spool.spooled([csr_array(values.T)], cache_folder()).T,
}


@pytest.fixture(params=STORAGES.values(), ids=STORAGES)
def stored(request, monkeypatch):
    monkeypatch.setattr(pieces, "_PIECE_VALUES", 100)
    monkeypatch.setattr(spool, "HELD_BYTES", 0)
    for module in (spool, pooling):
        monkeypatch.setattr(module, "PIECE_VALUES", 100)
    return request.param


@pytest.fixture
def values():
    values = np.random.default_rng(0).poisson(0.5, (30, 50)).astype(float)
    values[3], values[:, 7], values[5, 9] = 0, 0, np.nan
    return values


@pytest.mark.parametrize("repeats", [False, True])
def test_the_chosen_values_come_in_the_order_of_the_view(stored, values, repeats):
    rng = np.random.default_rng(1)
    rows, columns = rng.choice(30, 28, repeats), rng.choice(50, 45, repeats)
    view, expected = View(stored(values), rows, columns), values[rows][:, columns]
    np.testing.assert_array_equal(view.dense(), expected)
    matrix, twin = view.sparse(), csr_array(expected)
    assert (matrix.format, matrix.dtype, matrix.indices.dtype) == ("csr", np.float32, np.int32)
    for part in ("data", "indices", "indptr"):
        np.testing.assert_array_equal(getattr(matrix, part), getattr(twin, part))
    assert view.genes(slice(0)).sparse().shape == view.genes(slice(0)).dense().shape == (0, 45)


@pytest.mark.parametrize("fractions", [False, True])
def test_remembered_sums_follow_the_choice_and_the_weights(stored, values, fractions, monkeypatch):
    monkeypatch.setattr("grnflow.core.memo._LEAST_REPEATS", 2)
    rng = np.random.default_rng(2)
    values *= rng.random(values.shape) if fractions else 1
    view = View.whole(stored(values))
    for _ in range(3):
        view = view.genes(rng.permutation(view.shape[0])[3:]).samples(slice(5, None))
        chosen, weights = values[view.rows][:, view.columns], rng.random(view.shape[1])
        for transform in (present, squared, detected, np.isnan, np.isinf, lambda v: v > 2):
            twin = transform(chosen)
            np.testing.assert_allclose(view.gene_sums(transform), twin.sum(axis=1))
            np.testing.assert_allclose(view.gene_sums(transform, weights), twin @ weights)
            np.testing.assert_allclose(view.sample_sums(transform), twin.sum(axis=0))
            assert view.any(transform) == twin.any()


def test_tests_that_agree_on_counts_share_a_pass(monkeypatch):
    passes = []
    monkeypatch.setattr(
        "grnflow.core.memo.transformed",
        lambda *given: passes.append(1) or pieces.transformed(*given),
    )
    view = View.whole(csc_array(np.random.default_rng(0).poisson(0.5, (100, 100))))
    assert view.count(detected) == view.count(lambda values: values > 0) > 0
    assert view.genes(slice(9)).count(detected) > view.count(np.isnan) == 0
    assert len(passes) == 1


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_copies_are_those_of_the_dense_matrix(stored, values):
    view, units = View.whole(stored(values)), np.linspace(0.5, 2, 50)
    least = np.where(values > 0, values, np.inf).min(axis=0)
    np.testing.assert_array_equal(view.least_positive(), np.where(least < np.inf, least, 0))
    assert view.count(np.isnan) == 1
    blanked = view.blanked(lambda v: v > 2)
    np.testing.assert_array_equal(blanked.dense(), np.where(values > 2, np.nan, values))
    assert blanked.count(np.isnan) == 1 + np.sum(values > 2)
    rounded = view.rounded(np.expm1, units).dense()
    np.testing.assert_array_equal(rounded, np.rint(np.expm1(values) / units))
    for average, join in ((True, np.nanmean), (False, np.sum)):
        pooled = view.pooled(np.arange(30) % 10, average).genes(slice(10))
        np.testing.assert_allclose(pooled.dense(), join(values.reshape(3, 10, 50), axis=0))
    np.testing.assert_array_equal(
        View.whole(pickle.loads(pickle.dumps(view.values))).dense(), values
    )
