from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import grnflow
from grnflow.core.network import edge_table
from grnflow.stats.activity import standard_activities
from grnflow.stats.sparse import SparseRows
from tests.groups import Grouped
from tests.regulons import Hidden, pairs


@pytest.fixture(scope="module")
def study():
    return Grouped.drawn(units=40, size=1)


@pytest.mark.parametrize("engine", ["direct", "pairwise", "aracne", "clr", "cid"])
def test_regulons_hold_the_edges_and_have_the_true_signs(study, engine):
    result = study.infer(engine)
    regulons = result.regulons
    assert pairs(regulons[regulons["confirmed"]]) >= pairs(result.edges[result.edges["directed"]])
    own = regulons[regulons["source"].str[2:] == regulons["target"].str.extract(r"t(\d)_")[0]]
    assert len(own) >= 50
    assert ((own["weight"] < 0) == own["target"].str.contains("_[01]")).all()
    assert regulons["weight"].abs().max() == 1
    for regulator in study.regulators:
        assert result.activities.loc[regulator].corr(study.frame.loc[regulator]) > 0.85


def test_a_regulon_needs_no_edge(study):
    result = study.infer()
    network = replace(result.network, edges=edge_table())
    regulons = replace(result.interpretation, network=network).regulons
    assert not regulons["confirmed"].any()
    assert set(regulons.groupby("source").size()) == {len(study.frame) // 10}
    assert pairs(regulons) >= pairs(result.edges[result.edges["directed"]].head(30))


def test_a_prior_gives_the_activity_that_the_transcript_hides():
    hidden = Hidden.drawn()
    result = hidden.infer(hidden.prior.drop(columns="sign").query("source != 'tf0'"))
    for number in range(1, 7):
        truth = hidden.frame.filter(regex=f"^t{number}_", axis=0).mean()
        assert result.activities.loc[f"tf{number}"].corr(truth) > 0.9


def test_a_prior_of_no_use_changes_no_regulon():
    hidden = Hidden.drawn()
    assert hidden.infer(hidden.shuffled_prior()).regulons.equals(hidden.infer(None).regulons)


def test_signs_of_the_prior_count_unless_the_expression_contradicts_them():
    hidden = Hidden.drawn()
    wrong = hidden.prior.assign(sign=np.resize([1, -1], len(hidden.prior)))
    for prior in hidden.prior, wrong:
        regulons = hidden.infer(prior).regulons.merge(hidden.truth)
        regulons = regulons if prior is not wrong else regulons.query("source != 'tf0'")
        assert len(regulons) > 90
        agree = np.sign(regulons["weight"]) * regulons["sign"]
        assert (agree.groupby(regulons["source"]).mean().abs() == 1).all()


def test_nothing_is_interpreted_until_it_is_asked_for(study):
    assert not {"_regulons", "activities", "components"} & set(vars(study.infer().interpretation))


def test_activities_follow_the_input_and_fit_obsm(study):
    frame = study.frame.iloc[:, ::-1]
    assert list(grnflow.infer(frame, study.recipe()).activities) == list(frame)
    data, sheet = anndata.AnnData(frame.T), study.sheet.drop("s3")
    data.obsm["activities"] = grnflow.infer(data, study.recipe(), samples=sheet).activities
    expected = grnflow.infer(frame, study.recipe(), samples=sheet).activities.T
    pd.testing.assert_frame_equal(data.obsm["activities"].dropna(), expected, check_names=False)
    assert data.obsm["activities"].loc["s3"].isna().all()


@pytest.mark.parametrize("genes", [30, 150])
@pytest.mark.parametrize("form", [np.float64, lambda values: SparseRows.of(csr_array(values))])
def test_the_kernel_agrees_with_its_slow_twin(genes, form, monkeypatch):
    monkeypatch.setattr("grnflow.stats.activity._BLOCK_VALUES", 500)
    rng = np.random.default_rng(genes)
    values = rng.poisson(0.7, (genes, 41)).astype(np.float32)
    values[3] = 2
    weights = rng.normal(size=(5, genes)) * (rng.random((5, genes)) < 0.2)
    z = [(row - row.mean()) / (row.std() or 1) for row in values.astype(float)]
    z -= np.mean(z, axis=0) * (genes >= 100)
    expected = [sum(map(np.multiply, row, z)) / np.linalg.norm(row) for row in weights]
    found = standard_activities(csr_array(weights), form(values))
    np.testing.assert_allclose(found, expected, atol=1e-5)
