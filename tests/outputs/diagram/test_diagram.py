from itertools import combinations

import numpy as np
import pytest

from grnflow.outputs.diagram import diagram_of, shorten, strongest
from grnflow.outputs.diagram.layers import crossings, untangle
from grnflow.outputs.diagram.marks import NODE_HEIGHT
from tests.outputs.made import random_result


@pytest.mark.parametrize(
    ("genes", "edges", "layers"),
    [
        (2, 4, 0),
        (12, 144, 0),
        (100, 90, 0),
        (100, 200, 0),
        (300, 5000, 0),
        (9, 60, 2),
        (200, 9000, 3),
    ],
)
def test_no_two_genes_overlap(genes, edges, layers):
    nodes = diagram_of(random_result(genes, edges, layers=layers)).nodes
    for a, b in combinations(nodes.itertuples(), 2):
        assert abs(a.x - b.x) > (a.width + b.width) / 2 or abs(a.y - b.y) > NODE_HEIGHT


def test_a_small_network_is_drawn_whole_and_once():
    result = random_result(30, 60)
    assert len(diagram_of(result).edges) == len(result.edges)
    assert not diagram_of(result).omission
    assert diagram_of(result) is diagram_of(result)


def test_a_big_network_keeps_its_best_edges():
    result = random_result(2000, 20_000)
    diagram = diagram_of(result)
    assert len(diagram.nodes) <= strongest.DRAWN_GENES
    assert list(diagram.edges["score"][:50]) == list(result.edges["score"][:50])
    assert f"of {len(result.edges):,} edges" in diagram.omission


def test_every_layer_keeps_its_share_and_its_height():
    nodes = diagram_of(random_result(400, 60_000, layers=3)).nodes.groupby("layer")
    assert list(nodes.size()) == [strongest.DRAWN_GENES_A_LAYER] * 4
    assert (np.diff(nodes["y"].min()) < 0).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_forest_is_untangled(seed):
    rng = np.random.default_rng(seed)
    layers = np.repeat([2, 1, 0], [3, 9, 24])
    parents = np.append(rng.integers(0, 3, 9), rng.integers(3, 12, 24))
    ends = np.column_stack((parents, np.arange(3, 36)))
    assert crossings(np.arange(36.0), layers, ends) > 20
    assert crossings(untangle(layers, ends), layers, ends) == 0


def test_crossings_of_a_complete_bipartite_graph():
    ends = np.array([(upper, lower) for upper in range(3) for lower in range(3, 7)])
    assert crossings(np.arange(7.0), np.repeat([1, 0], [3, 4]), ends) == 3 * 6


def test_a_long_label_keeps_both_ends():
    assert shorten("ENSMUSG00000000001.5") == "ENSMUSG00000000001.5"
    assert shorten("TRINITY_DN\n1000000000_c0_g1_i12") == "TRINITY_DN …_c0_g1_i12"
