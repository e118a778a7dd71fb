import numpy as np
import pytest
from scipy.sparse import csr_array

from grnflow.stats.damping import (
    Damped,
    damp,
    robust_profiles,
    sparse_robust_profiles,
    strongest_programmes,
)
from grnflow.stats.dependence import cosine_terms
from grnflow.stats.sparse import Derived, SparseRows, detected_shares, rewrite, thinned, with_rows
from grnflow.stats.transforms import midranks, unit_rows


@pytest.fixture(params=range(3))
def pair(request, monkeypatch):
    """The same genes, dense and sparse: rare, common, and one without zeros. With ties."""
    monkeypatch.setattr("grnflow.stats.sparse._TILE_SAMPLES", 16)
    monkeypatch.setattr("grnflow.stats.sparse._TILE_WIDTH", 8)
    monkeypatch.setattr("grnflow.stats.sparse._STRIP_VALUES", 200)
    rng = np.random.default_rng(request.param)
    values = rng.poisson(np.geomspace(0.05, 3, 30)[:, None], (30, 70)).astype(float)
    values[:, 0] += 1
    values[-1] += 50
    return values, SparseRows.of(csr_array(values.astype(np.float32)))


def close(found, expected):
    np.testing.assert_allclose(found, expected, atol=2e-5)


def test_rows_are_read_as_an_array_s_are(pair):
    dense, sparse = pair
    rows = np.array([[3, 29], [0, 3]])
    for key in rows, slice(4, 9), slice(0), 7:
        np.testing.assert_array_equal(sparse[key], dense[key])
    np.testing.assert_array_equal(thinned(sparse, rows[0], rows[1]), thinned(dense, *rows))
    close(detected_shares(sparse)[:-1], detected_shares(dense)[:-1])
    with pytest.raises(TypeError, match="may not fit"):
        np.asarray(sparse)


def test_transforms_agree_with_the_dense_ones(pair):
    dense, sparse = pair
    close(sparse.unit()[:], unit_rows(dense))
    close(sparse.by_midrank(np.arange(2, 141) / 2)[:], midranks(dense))
    close(sparse.by_rank(np.arange(1.0, 71))[:], midranks(dense))
    some = np.arange(5, 70, 3)
    close(sparse_robust_profiles(sparse.in_samples(some))[:], robust_profiles(dense[:, some]))
    close(sparse.dot(sparse.unit()), np.vecdot(dense, unit_rows(dense)))


@pytest.mark.parametrize("form", ["held", "derived", "damped"])
def test_products_agree_with_the_dense_ones(pair, form):
    dense, sparse = unit_rows(pair[0]), pair[1].unit()
    if form == "derived":
        sparse = Derived(pair[1], SparseRows.unit)
    elif form == "damped":
        dense, sparse = damp(dense, ridge=4), Damped.of(sparse, strongest_programmes(sparse), 4)
    rng, some = np.random.default_rng(0), np.arange(5, 30)
    columns, weights = rng.normal(size=(70, 11)), rng.normal(size=(9, 30))
    close(sparse[some], dense[some])
    close(sparse @ columns, dense @ columns)
    close(weights @ sparse, weights @ dense)
    close(weights[0] @ sparse, weights[0] @ dense)
    close(sparse @ sparse.take(some).T, dense @ dense[some].T)


def test_the_cid_test_agrees_with_the_dense_one(pair):
    (dense, sparse), genes = map(cosine_terms, pair), np.arange(30)
    close(sparse.values[genes], dense.values)
    close(sparse.statistic(genes[:7], genes), dense.statistic(genes[:7], genes))
    np.testing.assert_allclose(
        *(t.p_values(0.2, genes, genes[::-1]) for t in (sparse, dense)), 1e-3
    )
    np.testing.assert_array_equal(sparse.signs(genes, genes), dense.signs(genes, genes))


def test_a_matrix_is_rewritten_in_its_own_memory(pair):
    expected = np.sqrt(pair[0][::2]) * (pair[0][::2] > 1)
    for matrix in pair:
        parts = (matrix[start : start + 10 : 2] for start in (0, 10, 20))
        close(rewrite(matrix, (np.sqrt(part) * (part > 1) for part in parts))[:], expected)


def test_some_genes_are_replaced_in_a_copy(pair):
    rows, before = np.array([0, 7, 8, 29]), pair[0].copy()
    expected = before.copy()
    expected[rows] = before[rows[::-1]]
    for matrix in pair:
        np.testing.assert_array_equal(with_rows(matrix, rows, expected[rows])[:], expected)
        np.testing.assert_array_equal(matrix[:], before)
