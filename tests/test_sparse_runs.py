"""A matrix that is held sparse gives what it gives dense."""

import numpy as np
import pandas as pd
import pytest

import grnflow
from grnflow.core.expression import Expression
from grnflow.stats.sparse import SparseRows

SOURCES = [f"g{gene}" for gene in range(12)]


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


def infer(monkeypatch, is_sparse, engine, **keys):
    monkeypatch.setattr("grnflow.prepare.matrix.SPARSE_VALUES", 0 if is_sparse else 10**9)
    (frame, sheet), prior = cells(), keys.pop("prior", None)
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
        ("ggm", {}),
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
