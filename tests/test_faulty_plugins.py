"""The contracts fail a faulty plugin, and a run refuses a malformed network."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pytest

from grnflow import GrnflowError
from grnflow.core.ranking import Ranking
from grnflow.engines.pairwise import Pairwise
from grnflow.measures.correlation import Pearson
from grnflow.testing import EngineContract, MeasureContract, planted_data


class Spoilt(Pairwise):
    spoil: Any

    def infer(self, *job):
        return self.spoil(super().infer(*job))


def edges_with(**columns):
    return lambda network: replace(network, edges=network.edges.assign(**columns))


def suite_of(spoil):
    suite = EngineContract()
    suite.engine = Spoilt(spoil=spoil)
    return suite


def failures(suite):
    failed = []
    for name in dir(suite):
        try:
            name.startswith("test_") and getattr(suite, name)()
        except AssertionError:
            failed.append(name)
    return failed


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda network: network, []),
        (edges_with(sign=lambda edges: -edges["sign"]), ["test_signs_are_never_the_wrong_way"]),
        (
            lambda network: replace(network, edges=network.arcs()),
            ["test_an_undirected_edge_is_listed_once"],
        ),
    ],
)
def test_the_engine_contract_bites(spoil, expected):
    assert failures(suite_of(spoil)) == expected


class Certain(Pearson):
    def p_values(self, genes, scores, sources, targets):
        return np.zeros(len(scores))

    def least_strength(self, genes, p_value):
        return 0


def test_both_contracts_fail_a_measure_whose_p_values_are_zero():
    engines, measures = EngineContract(), MeasureContract()
    engines.engine, measures.measure = Pairwise(measure=Certain()), Certain()
    assert failures(engines) == ["test_unrelated_genes_seldom_have_small_q_values"]
    assert failures(measures) == ["test_unrelated_genes_hold_the_error_rate"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda network: network.edges, "it is a DataFrame, not a Network"),
        (lambda network: replace(network, edges=network.edges.iloc[:, :3]), "edge_table"),
        (lambda network: replace(network, ranking=network.edges), "ranking is a DataFrame"),
        (lambda network: replace(network, ranking=Ranking([0], [1], np.eye(2))), "sources x"),
        (lambda network: replace(network, tables={"../x": pd.DataFrame()}), "cannot call"),
        (lambda network: replace(network, regulators=pd.DataFrame()), "need the columns"),
        (lambda network: replace(network, edges=network.edges.iloc[[0, 0]]), "listed twice"),
        (edges_with(target="nobody"), "not in the matrix"),
        (edges_with(target=lambda edges: edges["source"]), "to itself"),
        (edges_with(score=np.nan), "no finite score"),
        (edges_with(sign=2), "sign other than"),
        (edges_with(q_value=1.5), "outside 0 to 1"),
    ],
)
def test_a_malformed_network_is_refused_by_its_engine_s_name(spoil, message):
    with pytest.raises(GrnflowError, match=f"engine 'pairwise' gave a malformed .*{message}"):
        suite_of(spoil).run(planted_data())
