import numpy as np
import pytest

from grnflow.engines.ggm import Ggm, evidence, limits
from grnflow.errors import UserError
from grnflow.testing import EngineContract

both_procedures = pytest.mark.parametrize("procedure", ["calibrated", "published"])


class TestCalibrated(EngineContract):
    engine = {"name": "ggm", "triplets": True}  # noqa: RUF012


class TestPublished(EngineContract):
    engine = {"name": "ggm", "procedure": "published", "triplets": True}  # noqa: RUF012


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"measure": "mi"}, "needs partial correlations"),
        ({"penalty_scale": 2}, "only procedure: published"),
        ({"procedure": "published", "layer_size": 5, "penalty_scale": 2}, "fixes the size"),
        ({"procedure": "published", "significance": {"permutations": 99}}, "would be ignored"),
        ({"layer_size": [3, 4], "layers": 3}, "lists 2"),
        *[({"layer_size": size}, "not a layer size") for size in (0, "0.5", "101%", [], ["x"])],
        ({"targets": ["t0"]}, "pairs of targets"),
        ({"sources": ["t0", "t1"], "targets": ["t0", "t1"]}, "no candidate is left"),
        ({"significance": {"alpha": 0.001, "permutations": 99}}, "no p-value can reach"),
    ],
)
def test_refuses(ggm, hierarchy, settings, message):
    with pytest.raises(UserError, match=message):
        ggm(hierarchy(), **settings)


def test_refuses_too_many_targets(ggm, hierarchy, monkeypatch):
    monkeypatch.setattr(limits, "MOST_GENES_BELOW", 10)
    with pytest.raises(UserError, match="at most 10 targets"):
        ggm(hierarchy())


def test_settings_survive_the_lock():
    engine = Ggm(layer_size=["3", "2.5 %", "auto"], procedure="published", penalty_scale=2)
    assert engine.sizes == [3, "2.5%", "auto"]
    assert Ggm.model_validate(engine.model_dump(mode="json")) == engine


@both_procedures
@pytest.mark.parametrize(("size", "expected"), [([2, 1], [2, 1]), (["20%", "10%"], [2, 1])])
def test_layer_sizes(ggm, hierarchy, procedure, size, expected):
    result = ggm(hierarchy(1000), procedure=procedure, layer_size=size, layers=2)
    assert result.regulators.groupby("layer")["selected"].sum().tolist() == expected
    layer = result.nodes.set_index("gene")["layer"]
    assert (layer[result.edges["source"]].to_numpy() == result.edges["layer"]).all()
    assert (layer[result.edges["target"]].to_numpy() == result.edges["layer"] - 1).all()


@both_procedures
def test_listed_triplets_are_those_counted(ggm, hierarchy, procedure):
    frame = hierarchy()
    result = ggm(frame, procedure=procedure, triplets=True, measure="pearson")
    listed, counts = result.tables["triplets"], result.regulators.query("triplets > 0")
    expected = counts.set_index(["layer", "gene"])["triplets"].to_dict()
    assert listed.groupby(["layer", "z"]).size().to_dict() == expected
    assert listed["q_difference"].max() < 0.0502
    row = listed.query("z == 'mid0' and x in ['t0', 't1'] and y in ['t0', 't1']").iloc[0]
    assert row["effect"] == "enhancing"
    assert row["r"] == pytest.approx(frame.T.corr().loc["t0", "t1"])


def test_a_long_list_of_triplets_is_cut_with_a_warning(ggm, hierarchy, monkeypatch):
    monkeypatch.setattr(evidence, "MOST_LISTED_TRIPLETS", 25)
    result = ggm(hierarchy(), procedure="published", triplets=True, layers=1)
    assert len(result.tables["triplets"]) == 25
    assert result.tables["triplets"]["z"].iloc[0] == result.regulators["gene"].iloc[0]
    assert "triplets_cut" in [event["event"] for event in result.audit]


@both_procedures
def test_task_sizes_do_not_change_the_triplets(ggm, hierarchy, procedure, monkeypatch):
    whole = ggm(hierarchy(), procedure=procedure)
    monkeypatch.setattr(evidence, "_TASK_TRIPLETS", 1)
    assert ggm(hierarchy(), procedure=procedure).regulators.equals(whole.regulators)


@both_procedures
def test_four_samples_are_warned_of_and_give_finite_scores(ggm, hierarchy, procedure):
    result = ggm(hierarchy(4), procedure=procedure, triplets=True)
    assert np.isfinite(result.regulators["score"]).all()
    assert not result.edges.isna().any(axis=None)
    assert [event["level"] for event in result.audit if event["event"] == "power"] == ["warning"]


@both_procedures
def test_an_empty_network_says_where_the_candidates_were_lost(ggm, hierarchy, procedure):
    result = ggm(hierarchy(), sources=["decoy0", "decoy1"], procedure=procedure, triplets=True)
    assert result.edges.empty
    step = "permutation test" if procedure == "calibrated" else "240 triplets"
    assert step in result.network.empty_reason


@pytest.mark.parametrize(
    ("procedure", "genes", "words"),
    [
        ("calibrated", ["mid0"], "passed the permutation test"),
        ("calibrated", ["top0"], "better explained by mid"),
        ("calibrated", ["decoy0"], "failed the permutation test"),
        ("calibrated", ["decoy0"], "enters no triplet"),
        ("calibrated", ["t0"], "Its regulators in layer 1: mid0."),
        ("calibrated", ["t0", "mid0"], "are linked"),
        ("calibrated", ["top0", "t0"], "mid0 explains t0 better"),
        ("calibrated", ["mid0", "t15"], "not significant"),
        ("calibrated", ["t0", "t1"], "never tested"),
        ("published", ["decoy0", "t0"], "none of its triplets"),
        ("published", ["mid0", "t15"], "no kept triplet holds both"),
    ],
)
def test_explains(ggm, hierarchy, procedure, genes, words):
    result = ggm(hierarchy(), procedure=procedure)
    tables = {"edges": result.edges, "regulators": result.regulators, **result.tables}
    assert words in " ".join(result.recipe.engine.explain(genes, tables, result.audit))
