"""A matrix that is held sparse gives what it gives dense."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import random_array

import grnflow
from grnflow.core.expression import Expression
from grnflow.interpret.rewiring import edge_strengths
from grnflow.interpret.units import Units
from grnflow.stats.sparse import SparseRows

SOURCES = [f"g{gene}" for gene in range(12)]
PERTURBED = {"perturbed": "guide"}


def cells(genes=150, count=1100, level=-1.5):
    """Counts from 4 donors in 2 batches. Each source has four targets."""
    rng = np.random.default_rng(0)
    donors = np.arange(count) % 4
    logs = rng.normal(0, 0.3, (genes, 4))[:, donors] + rng.normal(0, 0.3, count)
    logs[:12] += rng.normal(size=(12, count)) + 1
    logs[12:60] += np.tile(logs[:12], (4, 1)) - 1
    frame = pd.DataFrame(rng.poisson(np.exp(logs + level))).add_prefix("g", axis=0).add_prefix("c")
    sheet = pd.DataFrame({"donor": donors, "run": np.arange(count) // 8 % 2}, frame.columns)
    return frame, sheet.astype(str)


def knocked_down():
    """The same, with g0 and g1 each silenced in an eighth of the cells. g1 has few zeros."""
    frame, sheet = cells()
    sheet["guide"] = np.array(["g0", "g1", *[""] * 6])[np.arange(len(sheet)) // 16 % 8]
    frame.loc["g1"] += 2
    for source in 0, 1:
        frame.iloc[source:60:12, (sheet["guide"] == f"g{source}").to_numpy()] = 0
    return frame, sheet


def infer(monkeypatch, is_sparse, engine, **keys):
    monkeypatch.setattr("grnflow.prepare.matrix.SPARSE_VALUES", 0 if is_sparse else 10**9)
    frame, sheet = knocked_down() if keys.get("design") == PERTURBED else cells()
    prior = keys.pop("prior", None)
    targets = [f"g{gene}" for gene in range(12, 60, 6)] if engine == "ggm" else "all"
    recipe = {"engine": engine, "roles": {"sources": SOURCES, "targets": targets}} | keys
    result = grnflow.infer(frame, recipe, samples=sheet, prior=prior)
    assert isinstance(result.study.expression.matrix, SparseRows) == is_sparse
    return result


PRIOR = pd.DataFrame({"source": SOURCES * 3, "target": [f"g{gene}" for gene in range(12, 48)]})


@pytest.mark.parametrize(
    ("engine", "keys"),
    [
        ("direct", {"compare": "run"}),
        ("direct", {"prior": PRIOR, "prepare": {"batch": "run"}}),
        ("direct", {"design": PERTURBED}),
        ("ggm", {}),
        ("ggm", {"design": PERTURBED}),
        ("cid", {"design": PERTURBED}),
        ("cid", {}),
        ("cid", {"design": "independent", "significance": {"permutations": 19}}),
        ({"name": "pairwise", "measure": "pearson"}, {}),
        ({"name": "pairwise", "measure": "cid"}, {}),
        ("clr", {}),
    ],
)
def test_the_same_result_without_the_dense_matrix(engine, keys, monkeypatch):
    dense = infer(monkeypatch, False, engine, **keys)
    monkeypatch.setattr(Expression, "values", property(lambda _: pytest.fail("made dense")))
    sparse = infer(monkeypatch, True, engine, **keys)
    found, expected = (
        r.edges.set_index(["source", "target"]).sort_index() for r in (sparse, dense)
    )
    assert len(expected) >= 5
    assert found.index.equals(expected.index)
    np.testing.assert_allclose(found["score"], expected["score"], rtol=0.05)
    np.testing.assert_allclose(*(np.log(e["p_value"]) for e in (found, expected)), rtol=0.02)
    assert len(sparse.leads) == len(dense.leads)
    assert sparse.activities.corrwith(dense.activities, axis=1).min() > 0.98
    assert found["directed"].equals(expected["directed"])
    assert (sparse.comparison is None) == (dense.comparison is None)
    np.testing.assert_allclose(*(r.study.measured(SOURCES) for r in (sparse, dense)), atol=1e-5)


def test_a_large_job_spares_only_tests_that_could_give_no_edge(monkeypatch):
    whole = infer(monkeypatch, True, "direct")
    monkeypatch.setattr("grnflow.engines.direct.constants.TESTED_VALUES", 0)
    spared = infer(monkeypatch, True, "direct")
    columns = ["source", "target", "p_value", "stability"]
    pd.testing.assert_frame_equal(spared.edges[columns], whole.edges[columns], rtol=1e-2)
    assert (spared.edges["q_value"] >= 0.99 * whole.edges["q_value"]).all()
    rejected = spared.tables["rejected"]
    untested = rejected[rejected["partial_correlation"].isna()]
    assert len(untested) > 100
    assert (untested["lead"] < 1).all()
    assert set(untested["reason"]) == {"no_lead"}


def test_edges_are_compared_without_holding_their_genes_dense(monkeypatch):
    monkeypatch.setattr("grnflow.interpret.rewiring._BLOCK_VALUES", 20_000)
    matrix = random_array((600, 2000), density=0.1, format="csr", dtype="f", rng=0)
    samples, rows = np.arange(100, 2000), np.arange(1, 600)
    units = Units(["a", "b"], samples, samples % 8, rows[:8] % 2, 0 * rows[:8], np.empty((0, 1900)))
    pairs = pd.DataFrame({"source": rows // 50, "target": rows, "confirmed": True})

    def compared(values):
        return edge_strengths(units, values, pairs, np.random.default_rng(0))[1:]

    compared(SparseRows.of(matrix))  # compiling allocates too
    tracemalloc.start()
    found = compared(SparseRows.of(matrix))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 600 * 2000
    for own, expected in zip(found, compared(matrix.toarray().astype(float)), strict=True):
        np.testing.assert_allclose(own, expected, atol=1e-4)


def test_pseudotime_needs_the_memory_of_a_dense_matrix_only_with_a_lag(monkeypatch):
    monkeypatch.setattr("grnflow.prepare.matrix.SPARSE_VALUES", 0)
    frame, sheet = cells(genes=1500, count=400)
    sheet = sheet.assign(step=np.arange(400) // 10)[["step"]]
    roles = {"sources": SOURCES, "targets": [f"g{gene}" for gene in range(12, 60)]}
    recipe = {"engine": "direct", "roles": roles, "design": {"time": "step"}}
    tight = recipe | {"compute": {"memory": "14MB"}}
    assert len(grnflow.infer(frame, tight, samples=sheet).edges) > 10
    monkeypatch.setattr("grnflow.engines.direct.profiles.best_window", lambda *_: 1)
    with pytest.raises(grnflow.UserError, match="act with a lag here"):
        grnflow.infer(frame, tight, samples=sheet)
    assert grnflow.infer(frame, recipe, samples=sheet).activities is not None
