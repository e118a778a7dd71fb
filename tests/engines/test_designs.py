"""Every engine holds its error rate under a design. `benchmarks/design_calibration.py` has more."""

import numpy as np
import pytest

from benchmarks.designs import DEPTHS, DESIGNS, HARDER, UNRECORDED, frames, infer, planted
from grnflow.simulate.syntren import Syntren

ENGINES = "ggm", "cid", "direct", "pairwise", "aracne", "clr"
PEARSON = {"name": "pairwise", "measure": "pearson"}


def networks(engine, cases, genes, with_sheet, **recipe):
    """In how many of the cases unrelated genes give one."""
    found = 0
    for seed, draw in enumerate(cases.values()):
        matrix, sheet = frames(*draw(np.random.default_rng(seed), genes))
        result = infer(matrix, sheet if with_sheet else None, engine, genes // 4, **recipe)
        found += len(result.edges) > 0
    return found


@pytest.mark.parametrize("engine", ENGINES)
def test_unrelated_genes_with_a_sheet(engine):
    assert networks(engine, DESIGNS | HARDER, 20, True) <= 2


@pytest.mark.parametrize("engine", ENGINES)
def test_unrelated_genes_without_a_sheet(engine):
    assert networks(engine, DESIGNS | UNRECORDED | DEPTHS, 200, False) <= 3


def test_crossed_factors_are_strata_of_their_own():
    cases = dict.fromkeys(range(8), HARDER["6 x 6 x 2 factorial"])
    assert networks("pairwise", cases, 400, True) <= 2


def test_these_cases_fool_a_test_that_ignores_the_design():
    assert networks("pairwise", DESIGNS | DEPTHS, 200, False, design="independent") >= 13


@pytest.mark.parametrize(
    ("conditions", "in_replicates", "least"), [(12, True, 78), (20, False, 28)]
)
def test_planted_links_are_found(conditions, in_replicates, least):
    edges = infer(*planted(np.random.default_rng(0), conditions, in_replicates), PEARSON, 100).edges
    ends = edges[["source", "target"]].map(lambda gene: int(gene[1:]))
    assert (ends["target"] - ends["source"] == 100).sum() >= max(least, 0.85 * len(edges))


def test_leads_say_how_many_more_conditions_would_confirm_them():
    result = infer(*planted(np.random.default_rng(0), 10, False), PEARSON, 100)
    leads = result.leads
    is_true = leads["target"].str[1:].astype(int) - leads["source"].str[1:].astype(int) == 100
    assert len(result.edges) <= 1
    assert is_true.head(20).sum() >= 3  # by chance, 1 pair in 500
    assert 5 <= leads["more_conditions"][is_true].median() <= 25  # at 20, four in ten are found


def test_regulators_without_an_edge_follow_their_best_leads():
    result = infer(*planted(np.random.default_rng(0), 8, False), PEARSON, 100)
    assert result.edges.empty
    assert list(result.regulators["gene"][:20]) == list(result.leads["source"].unique()[:20])
    assert list(result.regulators["rank"]) == list(range(1, 101))


def test_no_edge_is_a_lead():
    result = infer(*planted(np.random.default_rng(0), 12, True), "direct", 100)
    assert len(result.edges) > 30
    assert result.leads.merge(result.edges, on=["source", "target"]).empty


def test_the_power_statement_counts_as_the_tests_do():
    data = planted(np.random.default_rng(0), 8, True)
    stated = [
        event["correlation"]
        for design in ("auto", "independent")
        for event in infer(*data, PEARSON, 100, design=design).audit
        if event["event"] == "power"
    ]
    assert stated[0] > stated[1] + 0.03


def test_a_plugin_that_ignores_the_design_has_its_p_values_set_aside(outside_plugin):
    result = infer(*frames(*DESIGNS["8 x 3"](np.random.default_rng(0), 20)), "strongest", 5)
    assert len(result.edges)
    assert result.edges["q_value"].isna().all()
    assert "p_if_independent" in result.edges
    assert "counts every sample as independent" in str(result.audit)


def test_replicates_find_about_as_much_of_a_network_as_their_means():
    data = Syntren(genes=200, samples=90, replicates=3).simulate(np.random.default_rng(0))
    matrix, sheet = frames(data.values, data.sample_sheet.to_dict("list"))
    whole, means = (
        len(infer(matrix, sheet, "direct", 50, prepare=prepare).edges)
        for prepare in ({}, {"average": "condition"})
    )
    assert whole > 0.8 * means > 30
