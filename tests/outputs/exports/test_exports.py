from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from grnflow import registry
from grnflow.contracts.exporter import Exporter
from grnflow.core.cells import unguard
from grnflow.core.network import edge_table
from grnflow.core.ranking import Ranking
from grnflow.core.sif import parse_sif
from tests.outputs.made import GENES, MARKUP, awkward_result, random_result, result_of


@pytest.fixture
def export(tmp_path):
    def write(name, result, **options):
        registry.load(Exporter, name)(**options).write(result, tmp_path)
        (file,) = tmp_path.iterdir()
        return file

    return write


def read(file, separator=","):
    table = pd.read_csv(file, sep=separator, converters={0: unguard, 1: unguard})
    return list(table.columns), [tuple(row) for row in table.itertuples(index=False)]


def test_networkx_reads_graphml_with_every_attribute(export):
    result = awkward_result()
    graph, expected = nx.read_graphml(export("graphml", result)), result.to_networkx()
    assert dict(graph.nodes(data=True)) == dict(expected.nodes(data=True))
    assert set(graph.edges) == set(expected.edges)
    for source, target, facts in expected.edges(data=True):
        assert graph[source][target] == {key: v for key, v in facts.items() if pd.notna(v)}
    assert graph["top"][MARKUP]["directed"] is False


def test_graphml_survives_characters_that_xml_forbids(export):
    genes = ["bell\x07", "two\nlines"]
    result = result_of(edge_table(source=genes[:1], target=genes[1:], score=[1]), genes)
    assert list(nx.read_graphml(export("graphml", result)).edges) == [("bell\ufffd", genes[1])]


def test_sif_names_each_relation_and_quotes_nothing(export):
    result = awkward_result()
    table = parse_sif(export("sif", result).read_text(encoding="utf-8")).map(unguard)
    assert table[["source", "target"]].equals(result.edges[["source", "target"]])
    relations = "activates represses activates regulates activates represses"
    assert list(table["interaction"]) == [*relations.split(), "correlates", "anticorrelates"]


def test_gmt_has_a_set_for_each_sign_and_no_gene_of_a_higher_layer(export):
    lines = export("gmt", awkward_result()).read_text(encoding="utf-8").splitlines()
    sets = {name: rest for name, *rest in (map(unguard, line.split("\t")) for line in lines)}
    assert sets[f"{MARKUP}(+)"] == ["regulon", GENES[3], GENES[5]]
    assert sets[f"{MARKUP}(-)"] == ["regulon", GENES[4]]
    assert sets["top(+)"] == ["regulon", MARKUP]
    assert sets["$x^$(0)"] == ["regulon", GENES[6]]
    assert len(sets) == 7


def ranked_result():
    """One edge, and a ranking of all pairs."""
    result = result_of(edge_table(source=["a"], target=["b"], sign=1, score=[9]), list("abc"))
    ranking = Ranking(np.arange(3), np.arange(3), np.arange(9, dtype=np.float32).reshape(3, 3))
    network = replace(result.network, ranking=ranking)
    interpreter = replace(result.interpretation, network=network)
    return replace(result, network=network, interpretation=interpreter)


def test_pyscenic_gets_the_ranking_and_not_just_the_network(export):
    assert len(read(export("pyscenic", ranked_result()))[1]) == 6


@pytest.mark.parametrize(("confirmed_only", "pairs"), [(False, 6), (True, 2)])
def test_unconfirmed_targets_can_be_left_out(export, confirmed_only, pairs):
    file = export("decoupler", ranked_result(), confirmed_only=confirmed_only)
    assert len(read(file)[1]) == pairs


def test_pyscenic_gets_undirected_edges_both_ways(export):
    columns, rows = read(export("pyscenic", awkward_result()))
    assert columns == ["TF", "target", "importance"]
    assert rows[:3] == [(MARKUP, "=1+1", 0.9), ("top", MARKUP, 0.85), (MARKUP, "top", 0.85)]
    assert len(rows) == 10


def test_decoupler_gets_signed_weights_and_no_pair_twice(export):
    edges = edge_table(
        source=list("abac"),
        target=list("bacd"),
        directed=[False, True, True, True],
        sign=[1, 1, -1, 0],
        score=[4, 3, 2, 1],
    )
    columns, rows = read(export("decoupler", result_of(edges, list("abcd"))))
    assert columns == ["source", "target", "weight"]
    assert rows == [("a", "b", 1), ("a", "c", pytest.approx(-(0.5**0.5))), ("b", "a", 1)]


def test_beeline_gets_the_whole_ranking_in_order_of_absolute_weight(export):
    result, rows = result_of(edge_table(), list("ab")), np.arange(2)
    ranking = Ranking(rows, rows, np.array([[0, -3], [1, 0]], dtype=np.float32))
    file = export("beeline", replace(result, network=replace(result.network, ranking=ranking)))
    assert file.name == "rankedEdges.csv"
    assert read(file, "\t") == (["Gene1", "Gene2", "EdgeWeight"], [("b", "a", 4), ("a", "b", 0)])


@pytest.mark.parametrize("name", registry.names(Exporter))
def test_an_empty_network_is_exported(export, name):
    assert "top" not in export(name, result_of(edge_table(), GENES)).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["decoupler", "gmt"])
def test_decoupler_scores_activities_from_the_export(export, name):
    decoupler = pytest.importorskip("decoupler")
    result = random_result(genes=40, edges=500)
    file, expression = export(name, result), result.study.expression
    net = pd.read_csv(file) if name == "decoupler" else decoupler.pp.read_gmt(str(file))
    net["source"] = net["source"].str.replace(r"\(.\)$", "", regex=True)
    assert set(zip(net["source"], net["target"], strict=True)) == set(result.to_networkx().edges)
    data = pd.DataFrame(expression.values.T, expression.samples, expression.genes)
    activities, _ = decoupler.mt.ulm(data, net, tmin=1)
    assert set(activities) == set(result.edges["source"])
    assert np.isfinite(activities.to_numpy()).all()
