"""A view gives what plain NumPy gives, however the values are stored."""

import numpy as np
import pytest
from scipy.sparse import csc_array, csr_array, csr_matrix

from grnflow.core import view as views
from grnflow.core.view import View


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
    "stored zeros": with_stored_zeros,
}


@pytest.fixture(params=STORAGES.values(), ids=STORAGES)
def stored(request, monkeypatch):
    monkeypatch.setattr(views, "_PIECE_VALUES", 100)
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
