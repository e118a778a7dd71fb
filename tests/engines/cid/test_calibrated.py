import numpy as np
import pandas as pd
import pytest

import grnflow
from grnflow.core.network import holding
from grnflow.core.roles import Roles
from grnflow.engines.cid.parents import LINK
from grnflow.engines.cid.verdicts import verdicts

TRUE = {"A11-A21", "A11-A22", "A21-A31", "A21-A32"}


def noise(genes, samples, seed=0):
    return np.random.default_rng(seed).normal(size=(genes, samples))


def test_recovers_the_six_node_network(cid, six, pairs):
    assert sum(pairs(cid(six(100, seed), start=["A11"]).edges) == TRUE for seed in range(40)) >= 32


@pytest.mark.parametrize("zeros", [0, 0.9])
@pytest.mark.parametrize("start", [None, ["g0"]])
def test_unrelated_genes_rarely_give_a_network(cid, zeros, start):
    networks = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        values = rng.lognormal(size=(40, 100)) * (rng.random((40, 100)) >= zeros)
        networks += len(cid(values, None, {"permutations": 200}, start=start).edges) > 0
    assert networks <= 4


def test_a_u_shape_has_no_sign(cid):
    values = noise(6, 60)
    values[1] = values[0] ** 2 + 0.5 * values[1]
    values[2] = -values[0] + 0.5 * values[2]
    edges = cid(values, {"sources": ["g0"]}).edges.set_index("target")
    assert edges["sign"].to_dict() == {"g1": 0, "g2": -1}
    assert edges.loc["g1", "cid"] == pytest.approx(grnflow.cid(values[0], values[1]), abs=1e-5)
    assert edges.loc["g1", "cid_reverse"] == pytest.approx(
        grnflow.cid(values[1], values[0]), abs=1e-5
    )


def test_a_second_regulator_is_found_behind_the_first_ones_relatives(cid):
    values = noise(63, 300)
    values[3:] = values[1] + 0.5 * values[3:]
    values[0] = values[1] + 0.6 * values[2] + 0.3 * values[0]
    edges = cid(values, {"sources": [f"g{row}" for row in range(1, 63)], "targets": ["g0"]}).edges
    assert list(edges["source"]) == ["g1", "g2"]
    assert (edges["p_direct"] < 0.01).all()


def test_a_hidden_programme_gives_no_further_regulators(cid):
    values = noise(50, 600) + noise(1, 600, seed=1)
    values[40:] += values[:10]
    roles = {"sources": [f"g{row}" for row in range(40)], "targets": [f"g4{n}" for n in range(10)]}
    edges = cid(values, roles).edges
    assert set(edges["source"] + edges["target"]) == {f"g{n}g4{n}" for n in range(10)}


def test_a_copied_regulator_stays_but_is_not_called_direct(cid):
    values = noise(4, 200)
    values[2] = values[1]
    values[0] = values[1] + 0.8 * values[3] + 0.3 * values[0]
    result = cid(values, {"sources": ["g1", "g2", "g3"], "targets": ["g0"]})
    assert list(result.edges["p_direct"] <= 0.05) == [False, True]
    assert list(result.tables["links"]["outcome"])[:2] == ["ambiguous", "direct"]
    assert any("direct: 1 of 2 edges" in event.get("message", "") for event in result.audit)


def test_a_proxy_gives_way_to_the_regulators_behind_it(cid):
    values = noise(4, 500)
    values[0] = values[1] + values[2] + 0.4 * values[0]
    values[3] = values[1] + values[2] + 0.7 * values[3]
    result = cid(values, {"sources": ["g1", "g2", "g3"], "targets": ["g0"]})
    assert set(result.edges["source"]) == {"g1", "g2"}
    assert result.tables["links"].loc[0, ["source", "outcome"]].tolist() == ["g3", "explained"]


def test_layers_bound_the_distance_from_the_start(cid):
    values = noise(6, 300)
    for row in range(1, 6):
        values[row] = 0.85 * values[row - 1] + 0.5 * values[row]
    for layers, length in (1, 1), (None, 3), (9, 5):
        result = cid(values, start=["g0"], layers=layers)
        assert list(result.edges["target"]) == [f"g{row + 1}" for row in range(length)]
        assert list(result.edges["layer"]) == list(range(1, length + 1))
        stop = next(event for event in result.audit if event["event"] == "path_stop")
        assert ("limit" in stop["reason"]) == (length < 5)
    assert list(cid(values).edges["paths"]) == [2] * 5


def test_edges_lead_the_ranking(cid, six, pairs):
    assert pairs(cid(six()).ranking.head(8)) == TRUE


def test_siblings_with_two_shared_regulators_are_rarely_called_direct(cid, pairs):
    called = 0
    for seed in range(20):
        values = noise(4, 60, seed)
        values[:2] = values[2] + values[3] + 0.7 * values[:2]
        called += "g0-g1" in pairs(cid(values).edges.query("p_direct <= 0.05"))
    assert called <= 3


def links(*rows):
    """Admitted first-turn links, strongest first: source, target, whether needed, stand-in."""
    made = np.zeros(len(rows), LINK)
    made[["source", "target", "needed", "stand_in"]] = list(rows)
    made["turn"], made["p_direct"] = 1, 1
    return list(verdicts(made, np.zeros(len(rows)), Roles(np.arange(4), np.arange(4)), 0.05, 50))


def test_a_link_gives_way_to_a_stronger_one_of_its_stand_in():
    assert links((0, 1, True, -1), (0, 2, True, -1), (2, 1, True, 0))[2] == "explained"


def test_a_link_that_is_not_needed_stays_only_as_a_bridge():
    apart = (0, 1, True, -1), (2, 3, True, -1)
    assert links(*apart, (0, 3, False, -1), (2, 1, False, -1))[2:] == ["ambiguous", "explained"]


def test_siblings_of_a_u_shaped_regulator_are_leads_and_no_edge():
    edges = 0
    for seed in range(20):
        first, middle, last = np.random.default_rng(seed).normal(size=(3, 200))
        values = [middle**2 + 0.5 * first, middle, middle**2 + 0.5 * last]
        result = grnflow.infer(pd.DataFrame(values, ["a", "m", "b"]), {"engine": "cid"})
        is_edge, is_lead = (len(holding(table, "ab")) for table in (result.edges, result.leads))
        assert is_edge != is_lead
        edges += is_edge
    assert edges <= 3
