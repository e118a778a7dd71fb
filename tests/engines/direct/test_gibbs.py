from itertools import product
from math import perm

import numpy as np
import pytest

from grnflow.engines.direct.gibbs import Shortlists, edge_odds, edge_probabilities


def complete_lists(correlations):
    genes = np.arange(len(correlations))
    overlaps = np.tile(correlations, (len(genes), 1, 1)).astype(np.float32)
    return Shortlists(genes, np.tile(genes, (len(genes), 1)), overlaps[0], overlaps)


def enumerated(correlations, odds, samples):
    """Targets x sources: exact probabilities, by summing over every network."""
    genes = len(correlations)
    first, second = np.triu_indices(genes, 1)
    total, mass = np.zeros((genes, genes)), 0
    for ways in product((0, 1, -1), repeat=len(first)):
        edges = np.zeros((genes, genes), dtype=bool)
        edges[first, second], edges[second, first] = np.equal(ways, 1), np.equal(ways, -1)
        weight = np.prod([odds[:degree].prod() for degree in edges.sum(axis=0)])
        for target, parents in enumerate(edges):
            links = correlations[target, parents]
            fit = links @ np.linalg.solve(correlations[parents][:, parents], links)
            weight *= perm(3, parents.sum()) * (1 - fit) ** (-samples / 2)
        total, mass = total + weight * edges, mass + weight
    return total / mass


@pytest.mark.parametrize("seed", [0, 1])
def test_chain_matches_enumeration(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(4, 30))
    values[1:3] += values[0]
    values[3] += values[1] - values[2]
    correlations, odds = np.corrcoef(values), 10 * edge_odds(4)
    lists = complete_lists(correlations)
    sampled = edge_probabilities(rng, lists, lists.reverse_places(), odds, 10, 18_000)
    np.testing.assert_allclose(sampled, enumerated(correlations, odds, 10), atol=0.04)


def test_overwhelming_evidence_does_not_overflow():
    lists = complete_lists(np.array([[1, 0.98, 0], [0.98, 1, 0], [0, 0, 1]]))
    rng = np.random.default_rng(0)
    sampled = edge_probabilities(rng, lists, lists.reverse_places(), edge_odds(3), 20_000, 3000)
    assert np.isfinite(sampled).all()
    assert sampled[0, 1] + sampled[1, 0] == pytest.approx(1, abs=0.15)


def test_links_that_no_data_could_give_together_still_have_probabilities():
    """As when one of two like sources is rare, and its link is shrunk."""
    lists = Shortlists(
        np.array([0]),
        np.array([[1, 2]]),
        np.float32([[0.9, 0.2]]),
        np.float32([[[1, 0.9], [0.9, 1]]]),
    )
    rng = np.random.default_rng(0)
    sampled = edge_probabilities(rng, lists, lists.reverse_places(), edge_odds(2), 10, 600)
    assert sampled[0, 0] > 0.9
    assert 0 <= sampled[0, 1] < 0.1


def test_reverse_places():
    sources = np.array([[5, 9], [2, 9], [1, 5]])
    lists = Shortlists(np.array([2, 5, 9]), sources, np.empty(0), np.empty(0))
    assert lists.reverse_places().tolist() == [[2, -1], [0, 5], [-1, 3]]
