import numpy as np
import pandas as pd
import pytest

import grnflow
from grnflow.core.roles import Roles
from grnflow.engines.cid import marginal, trail
from grnflow.engines.cid.assembly import assemble
from grnflow.engines.cid.paths import STEP
from grnflow.engines.common.arrows import Arrows
from grnflow.errors import UserError

both = pytest.mark.parametrize("procedure", ["calibrated", "published"])


def events(result, name):
    return [event for event in result.audit if event["event"] == name]


def explain(result, *genes):
    tables = {"edges": result.edges, "ranking": result.ranking, "genes": result.genes}
    return " ".join(result.recipe.engine.explain(genes, tables | result.tables, result.audit))


@both
def test_order_workers_and_blocks_do_not_matter(procedure, six, monkeypatch):
    def run(frame, workers):
        engine = {"name": "cid", "procedure": procedure}
        return grnflow.infer(frame, {"engine": engine, "compute": {"workers": workers}})

    first = run(six(30), 1)
    monkeypatch.setattr(marginal, "_TASK_TARGETS", 2)
    second = run(six(30).sample(frac=1, random_state=1).iloc[:, ::-1], 2)
    assert len(first.edges) > 2
    pd.testing.assert_frame_equal(first.edges, second.edges, rtol=1e-4)
    pd.testing.assert_frame_equal(first.tables["paths"], second.tables["paths"], rtol=1e-4)


@both
@pytest.mark.parametrize("samples", [4, 7, 30])
def test_ties_copies_and_few_samples_give_finite_edges(cid, procedure, samples):
    values = np.random.default_rng(0).normal(size=(4, samples)).round()[[0, 0, 0, 1, 2, 3]] + 0.5
    result = cid(values, procedure=procedure)
    assert np.isfinite(result.edges[["score", "p_value", "q_value", "cid", "cid_reverse"]]).all(
        axis=None
    )
    assert len(result.edges) >= 2 or (samples < 30 and result.network.empty_reason)


def test_only_roles_orient_by_default(cid, six):
    edges = cid(six(), {"sources": ["A11", "A21"]}).edges
    assert list(edges["directed"]) == list(~edges["target"].isin(["A11", "A21"]))
    assert set(edges["oriented_by"]) == {"roles", "none"}
    edges = cid(six(), orient="asymmetry").edges
    assert (edges["directed"] & (edges["cid"] > edges["cid_reverse"])).all()
    edges = cid(six(), orient="hubs").edges.query("directed")
    assert set(edges["source"] + edges["target"] + edges["oriented_by"]) == {
        "A21A31hubs",
        "A21A32hubs",
    }


def test_a_conflict_of_direction_stays_visible():
    steps = np.zeros(3, STEP)
    steps["near"], steps["far"], steps["layer"] = [0, 1, 0], [1, 0, 1], [2, 3, 1]
    steps["p_value"], steps["leans_back"] = [0.01, 0.02, 0.03], [False, False, True]
    steps["cid"], steps["cid_reverse"] = 0.3, 0.2
    genes, rows = np.array(["a", "b"], dtype=object), np.arange(2)
    edges, paths = assemble(
        steps, genes, Roles(rows, rows), Arrows(None, None, None, False), "asymmetry"
    )
    columns = ["source", "directed", "oriented_by", "paths", "paths_reversed", "layer", "cid"]
    assert edges[columns].to_numpy().tolist() == [["b", False, "conflict", 3, 1, 1, 0.2]]
    assert list(paths["source"]) == ["a", "b", "b"]


@pytest.mark.parametrize(
    ("samples", "keys", "message"),
    [
        (20, {"screen": True}, "screen: would be ignored"),
        (20, {"stop_at_target_only": False}, "stop_at_target_only: would be ignored"),
        (20, {"start": ["B"], "roles": {"sources": ["A11"]}}, "roles.sources lacks B"),
        (1001, {"procedure": "published"}, "at most 1,000 samples"),
        (200, {"procedure": "published", "significance": {"permutations": 10**6}}, "most 500,000"),
    ],
)
def test_refusals(cid, six, samples, keys, message):
    with pytest.raises(UserError, match=message):
        cid(six(samples), **keys)


def test_genome_size_jobs_beyond_the_limits_are_refused(cid):
    values = np.random.default_rng(0).normal(size=(4000, 100))
    with pytest.raises(UserError, match="days of one core"):
        cid(values, procedure="published")
    with pytest.raises(UserError, match="could hold more than"):
        cid(values, layers=8)


def test_says_what_can_be_detected_and_where_candidates_were_lost(cid, six):
    assert events(cid(six(5)), "power")[0]["level"] == "warning"
    assert "needs a correlation of about 0.46" in events(cid(six(50)), "power")[0]["message"]
    assert "lost at admission" in cid(six(), start=["B"]).network.empty_reason


@both
def test_audit_tells_each_step_and_stop_but_is_bounded(cid, six, procedure, monkeypatch):
    result = cid(six(40), procedure=procedure)
    steps = events(result, "path_step")
    assert [step["added"] for step in steps] == list(result.tables["paths"]["added"])
    assert all("threshold 0.05" in step["message"] for step in steps)
    assert any("Runner-up" in step["message"] for step in steps)
    monkeypatch.setattr(trail, "MOST_EVENTS", 6)
    result = cid(six(40), procedure=procedure)
    assert len(events(result, "path_step")) < 6
    stopped = [gene for event in events(result, "path_stop") for gene in event["genes"]]
    assert sorted(stopped) == sorted(six().index)


def test_explains_the_default_procedure(cid, six):
    result = cid(six(), start=["A11"], layers=1)
    assert "passed admission" in explain(result, "A11", "A21")
    assert "lost at admission" in explain(result, "A11", "B")
    assert "No path reached it" in explain(result, "A21", "A31")
    lost = explain(result, "A11", "A31")
    assert "A21" in lost
    assert "lost at the directness test" in lost or "beaten by" in lost
    assert "reached the limit of 1 layer" in explain(result, "A11")


def test_explains_the_published_procedure(cid, six):
    result = cid(six(), procedure="published", start=["A11"])
    assert "at step 1, to A" in explain(result, "A11", "A31")
    assert "was not tested again" in explain(result, "A11", "A31")
    assert "step 1" in explain(result, "A11", "A21")
    assert "lost" not in explain(result, "A11", "A21")
    screened = cid(six(), procedure="published", start=["A11"], screen=True)
    assert "lost at step 1, to the screen" in explain(screened, "A11", "B")


@both
def test_methods_state_the_settings(cid, six, procedure):
    recipe = cid(six(20), None, {"alpha": 0.02}, procedure=procedure, layers=2).recipe
    assert "0.02" in recipe.engine.methods(recipe.significance)
    assert "distance of 2" in recipe.engine.methods(recipe.significance)
