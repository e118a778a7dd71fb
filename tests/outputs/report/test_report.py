import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grnflow import pipeline
from grnflow.core.audit import Audit
from grnflow.core.network import edge_table
from grnflow.core.ranking import Ranking
from grnflow.jobs.session import session
from grnflow.outputs.figures import write_figures
from grnflow.outputs.report import prose, tables, write_report
from grnflow.outputs.summary import findings
from grnflow.recipe.load import load
from grnflow.recipe.model import Recipe
from tests.outputs.made import GENES, MARKUP, awkward_result, crowded_result, data_of, result_of


def page_of(result, folder):
    write_report(result, folder)
    return (folder / "report.html").read_text(encoding="utf-8")


def cells(data, table):
    return {column["name"]: column["cells"] for column in data["tables"][table]["columns"]}


def test_the_page_is_the_same_each_time_and_holds_names_only_escaped(tmp_path):
    page = page_of(awkward_result(), tmp_path)
    assert page == page_of(awkward_result(), tmp_path)
    assert MARKUP not in page
    data = data_of(page)
    assert [data["genes"]["id"][gene] for gene in data["genes"]["known"]] == [MARKUP]
    edges = pd.DataFrame(cells(data, "edges"))
    assert edges["score"][edges["known"]].tolist() == [0.9, 0.3]  # 0.3 is undirected


def test_a_hundred_thousand_edges_are_all_on_a_page_of_under_ten_megabytes(tmp_path):
    result = crowded_result()
    page = page_of(result, tmp_path)
    assert len(page.encode()) < 10_000_000
    data = data_of(page)
    assert len(cells(data, "edges")["score"]) == len(result.edges) > 99_900
    assert sorted(data["genes"]["id"]) == sorted(result.genes["gene"])


def test_each_gene_keeps_its_nearest_miss(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "TABLE_ROWS", 3)
    rejected = pd.DataFrame(
        {"source": "top", "target": ["NA"] * 3 + ["007"], "score": [4, 3, 2, 1]}
    )
    result = awkward_result(own={"tables": {"rejected": rejected}})
    assert cells(data_of(page_of(result, tmp_path)), "rejected")["score"] == [4, 3, 1]


def test_the_summary_names_the_targets_without_an_edge():
    result = awkward_result()
    result = replace(result, network=replace(result.network, edges=result.edges[1:]))
    assert findings(result)[0].startswith("The network has 7 edges among 7 genes")
    assert "No edge was found for 1 of 8 targets: =1+1." in findings(result)


def test_methods_say_that_data_are_simulated_and_give_the_thresholds():
    recipe = Path(__file__).parents[3] / "recipes/example.yaml"
    settings, audit = load(Recipe, recipe, ["engine.layers=1"]), Audit()
    study = pipeline.prepare(settings, pipeline.acquire(settings, audit), audit)
    with session(settings, audit) as context:
        result = pipeline.analyse(settings, study, context)
    text = prose.methods(result)
    assert text.startswith("The data are simulated, by the syntren model")
    assert "log scale" in text
    assert "selected nothing" in text
    bar = float(re.search(r"mean squared correlation above ([\d.]+),", text)[1])
    passed = ~result.regulators["outcome"].isin(["not_significant", "not_specific"])
    assert ((result.regulators["score"] > bar) == passed).all()
    assert sum(name in " ".join(prose.citations(result)) for name in ("Westfall", "Benjamini")) == 2


def test_methods_state_the_data_the_settings_and_the_source():
    result = awkward_result(seed=7, significance={"alpha": 0.01})
    for words in (
        "8 genes in 12 samples",
        "alpha = 0.01",
        "seed = 7",
        "known edges and regulators",
    ):
        assert words in prose.methods(result)
    assert prose.methods(result).startswith("Preparation left out 1 gene (constant).")
    assert result.recipe.engine.citation in prose.citations(result)


@pytest.mark.parametrize("layers", [None, {"a": 1, "b": 0}])
def test_a_single_edge_in_four_samples(layers, tmp_path):
    edges = edge_table(source=["a"], target=["b"], directed=True, score=[0.0])
    result = result_of(edges, ["a", "b"], samples=4, layers=layers)
    with np.errstate(all="raise"):
        assert "1 edge among 2 genes" in page_of(result, tmp_path)
        write_figures(result, tmp_path)


def test_methods_tell_of_repairs_and_trends_but_give_no_advice():
    audit = Audit()
    audit.warn("missing_values", "Each is filled with its gene's median.")
    audit.note("repeated_ids", "Kept the brightest row.")
    audit.note("depth", "That trend is left out. To keep it, set design: independent.")
    audit.warn("compare", "There are no p-values. If there are more donors, name their column.")
    text = prose.methods(replace(result_of(edge_table(), GENES), audit=audit.events))
    assert text.startswith(
        "Each is filled with its gene's median. Kept the brightest row. That trend is left out. Exp"
    )
    assert text.endswith("No edge passed. There are no p-values.")


def test_the_summary_promises_no_more_than_the_leads_do():
    ranking = Ranking.of_pairs(np.zeros(7, int), np.arange(1, 8), np.arange(7.0))
    result = result_of(edge_table(), GENES, own={"ranking": ranking})
    needed = int(result.leads["more_conditions"].median())
    assert re.search(f"at least {needed} more .* an even chance", findings(result)[1])


def test_compared_pairs_are_not_called_edges():
    sheet = pd.DataFrame({"group": ["a", "b"] * 6}, [f"s{n}" for n in range(12)])
    said = findings(awkward_result(sheet=sheet, compare="group"))
    assert next(s for s in said if s.startswith("Between")).endswith("pairs in the regulons.")


def test_the_design_says_when_only_some_groups_are_marked():
    sheet = pd.DataFrame({"group": [f"c{n // 2}" for n in range(50)]}, [f"s{n}" for n in range(50)])
    result = awkward_result(samples=50, sheet=sheet, compare="group")
    assert "mark the 21 largest of 25 groups" in prose.design(result)[-1]
