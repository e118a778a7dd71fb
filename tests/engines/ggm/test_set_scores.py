import numpy as np

from grnflow.engines.ggm.set_scores import other_set_scores, redundancy_weights, shuffled_maxima
from grnflow.stats.resampling import shuffles
from grnflow.stats.transforms import unit_rows

VECTORS = unit_rows(np.random.default_rng(0).normal(size=(12, 15)))
ORDERS = shuffles(np.random.default_rng(0), 5, 15)
WEIGHTS = np.array([0.5, 0.3, 0.2])


def slow_score(candidate, genes):
    return sum(
        w * np.corrcoef(candidate, x)[0, 1] ** 2 for w, x in zip(WEIGHTS, genes, strict=True)
    )


def test_shuffled_maxima_match_their_twin():
    expected = [max(slow_score(z, VECTORS[:3, order]) for z in VECTORS[3:]) for order in ORDERS]
    found = shuffled_maxima((ORDERS, np.ones((5, 1))), VECTORS[3:], VECTORS[:3], WEIGHTS)
    np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_shuffled_maxima_of_more_genes_than_samples():
    many = np.tile(VECTORS[:3], (7, 1)), np.tile(WEIGHTS, 7) / 7
    expected = shuffled_maxima((ORDERS, np.ones((5, 1))), VECTORS[3:], VECTORS[:3], WEIGHTS)
    np.testing.assert_allclose(
        shuffled_maxima((ORDERS, np.ones((5, 1))), VECTORS[3:], *many), expected
    )


def test_other_sets_match_their_twin_without_the_candidate_itself():
    sets = np.array([[0, 1, 2], [3, 3, 7]])
    expected = np.array([[slow_score(VECTORS[z], VECTORS[s]) for z in (7, 9)] for s in sets])
    expected[1, 0] -= WEIGHTS[2]
    np.testing.assert_allclose(
        other_set_scores(np.array([[7, 9]]), VECTORS, sets, WEIGHTS), expected
    )


def test_copies_share_one_weight():
    np.testing.assert_allclose(redundancy_weights(np.eye(3)[[0, 0, 1]]), [0.25, 0.25, 0.5])
