import numpy as np

from grnflow.engines.ggm import wscca
from grnflow.stats.transforms import unit_rows


def slow_vectors(x, y, weights, penalty):
    v = np.eye(len(weights))[0]
    for _ in range(200):
        u = x @ y.T @ v
        u /= np.linalg.norm(u)
        v = np.sign(y @ x.T @ u) * np.maximum(np.abs(y @ x.T @ u) - penalty * weights, 0)
        v /= np.linalg.norm(v)
    return u, v


def test_vectors_and_held_out_correlations_match_their_twins():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(46, 50)) + rng.normal(size=(46, 1)) * rng.normal(size=50) * 2
    x, y, weights = unit_rows(values[:6]), unit_rows(values[6:]), np.arange(40.0)
    grid = wscca.penalty_grid(x @ y.T, weights)
    _, v = wscca.canonical_vectors(x @ y.T, weights, grid)
    assert np.count_nonzero(v[[0, -1]], axis=1).tolist() == [1, 40]
    held_out = wscca.held_out_correlations(np.arange(50), x, y, x @ y.T, weights, grid)
    for place in (0, 9, -1):
        np.testing.assert_allclose(v[place], slow_vectors(x, y, weights, grid[place])[1], atol=1e-4)
        scores = []
        for fold in np.arange(50).reshape(5, 10):
            training = np.delete(x, fold, 1) * 50 / 40, np.delete(y, fold, 1)
            left, right = slow_vectors(*training, weights, grid[place])
            scores.append([left @ x[:, fold], right @ y[:, fold]])
        assert abs(held_out[place] - np.corrcoef(np.hstack(scores))[0, 1]) < 1e-4


def test_chooses_the_smallest_layer_of_ten_that_is_nearly_the_best():
    sizes = np.array([2, 10, 14, 60])
    assert wscca.choose_penalty(sizes, np.array([0.99, 0.90, 0.945, 0.95])) == 2
    assert wscca.choose_penalty(sizes[:1], np.array([0.5])) == 0
