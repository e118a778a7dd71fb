import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.kernel_ridge import KernelRidge

import grnflow
from grnflow.core.prior import PriorPart
from grnflow.engines.common.prior_evidence import Regulons, constants, trust
from grnflow.engines.common.prior_evidence.agreement import agreement
from grnflow.engines.common.prior_evidence.features import neighbour_weights
from grnflow.stats.activity import left_out_correlations
from grnflow.stats.transforms import unit_rows
from tests.regulons import REGULATORS, Hidden, pairs, said

HIDDEN = Hidden.drawn()
ENGINES = {"direct": "all", "cid": "all", "ggm": [f"t7_{at}" for at in range(10)]}


def regulons(strengths, signs=None):
    signs = np.zeros_like(strengths) if signs is None else signs
    return Regulons.of(PriorPart("", csr_array(strengths.astype(np.float32)), csr_array(signs)))


def test_a_gene_is_left_out_of_the_activity_that_it_is_compared_with():
    rng = np.random.default_rng(0)
    profiles, genes = unit_rows(rng.normal(size=(30, 20))), np.arange(30)
    strengths = rng.random((30, 30)) * (rng.random((30, 30)) < 0.3) * (genes < 4)[:, None]
    prior = regulons(strengths, rng.choice([-1, 0, 1], (30, 30)) * (strengths > 0))
    excess = prior.excess(genes, signed=True)
    slow = [
        [
            np.corrcoef(np.delete(row, g) @ np.delete(profiles, g, 0), profiles[g])[0, 1]
            for g in genes
        ]
        for row in excess
    ]
    fast = left_out_correlations(prior.activities(profiles), excess, profiles)
    assert fast == pytest.approx(np.array(slow), abs=1e-5)
    assert prior.signed_excess(np.array([1, 3]), np.array([5, 2])) == pytest.approx(
        excess[[1, 3], [5, 2]]
    )


def test_neighbours_predict_as_kernel_ridge_regression_without_the_gene():
    rng = np.random.default_rng(0)
    profiles, labels = unit_rows(rng.normal(size=(40, 8))), rng.random(40)
    model = KernelRidge(constants.NEIGHBOUR_RIDGE, kernel="poly", degree=2, gamma=1, coef0=0)
    expected = model.fit(profiles[1:], labels[1:]).predict(profiles[:1])
    assert labels @ neighbour_weights(np.array([0]), profiles) == pytest.approx(expected)


def test_shuffled_priors_agree_by_chance_even_if_some_genes_draw_most_edges():
    rng, values = np.random.default_rng(0), HIDDEN.frame.to_numpy()
    draw = np.where(HIDDEN.frame.index.str.match("t[0-2]_"), 0.4, 0.03)
    is_source = (np.arange(len(values)) < 40)[:, None]
    z = [
        agreement(regulons((rng.random((len(values),) * 2) < draw) & is_source), values).z
        for _ in range(40)
    ]
    assert 0.3 < np.mean(z) < 1.5  # the largest of three deviates
    assert np.mean(np.greater(z, constants.NO_TRUST)) <= 0.05


@pytest.mark.parametrize("engine", ENGINES)
def test_a_shuffled_prior_changes_nothing_and_the_run_says_so(engine):
    plain, result = (
        HIDDEN.infer(prior, engine, ENGINES[engine]) for prior in (None, HIDDEN.shuffled_prior())
    )
    assert "was of no use" in said(result)
    assert len(plain.edges)
    for table in "edges", "ranking":
        with_prior = getattr(result, table).drop(columns="in_prior")
        pd.testing.assert_frame_equal(with_prior, getattr(plain, table))
    pd.testing.assert_frame_equal(result.regulators, plain.regulators)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_order_and_names_of_genes_and_the_workers_do_not_matter(engine):
    first = HIDDEN.infer(HIDDEN.prior, engine, ENGINES[engine])
    names = {gene: f"{gene[::-1]}x" for gene in HIDDEN.frame.index}
    frame = HIDDEN.frame.sample(frac=1, random_state=0).rename(index=names).iloc[:, ::-1]
    targets = "all" if engine != "ggm" else [names[gene] for gene in ENGINES[engine]]
    roles = {"sources": [names[gene] for gene in REGULATORS], "targets": targets}
    recipe = {"engine": engine, "roles": roles, "compute": {"workers": 2}}
    second = grnflow.infer(frame, recipe, prior=HIDDEN.prior.replace(names).iloc[::-1])
    assert "so it was trusted" in said(second)
    first, second = (result.edges.drop(columns="rivals") for result in (first, second))
    pd.testing.assert_frame_equal(first.replace(names), second, rtol=1e-3)


def test_signs_that_the_expression_contradicts_are_ignored():
    coin_flips = np.random.default_rng(0).choice([-1, 1], len(HIDDEN.prior))
    result = HIDDEN.infer(HIDDEN.prior.assign(sign=coin_flips))
    assert "were ignored: the expression contradicts them" in said(result)
    pd.testing.assert_frame_equal(result.edges, HIDDEN.infer(HIDDEN.prior.iloc[:, :2]).edges)
    assert "were ignored" not in said(HIDDEN.infer(HIDDEN.prior))


@pytest.mark.parametrize(("weight", "arrows"), [(2, 1), (1, 0)])
def test_an_edge_as_weak_as_most_genes_have_shows_no_direction(monkeypatch, weight, arrows):
    monkeypatch.setattr(trust, "POINTING_EDGES", 1)
    frame = HIDDEN.frame.copy()
    frame.loc["tf8"] = frame.loc["tf7"] + 0.3 * frame.loc["tf8"]
    broad = pd.DataFrame({"source": "tf8", "target": ["tf7", *frame.index[-40:]]})
    prior = pd.concat([HIDDEN.prior, broad]).assign(weight=1)
    prior["weight"] = prior["weight"].where(prior["target"] != "tf7", weight)
    edges = Hidden(frame, HIDDEN.truth).infer(prior, "cid").edges
    assert (edges["oriented_by"] == "prior").sum() == arrows


def test_each_of_several_priors_is_judged_alone(tmp_path):
    HIDDEN.shuffled_prior().to_csv(tmp_path / "junk.csv", index=False)
    recipe = {"engine": "direct", "roles": {"sources": REGULATORS}, "prior": tmp_path / "junk.csv"}
    both = grnflow.infer(HIDDEN.frame, recipe, prior=HIDDEN.prior)
    assert "(junk.csv) was of no use" in said(both)
    assert pairs(both.edges) == pairs(HIDDEN.infer(HIDDEN.prior).edges)


@pytest.mark.parametrize("engine", ["pairwise", {"name": "ggm", "procedure": "published"}])
def test_an_engine_that_ignores_the_prior_says_so(engine):
    result = HIDDEN.infer(HIDDEN.prior, engine, ENGINES["ggm"])
    assert "The prior was not used" in said(result)
    assert "in_prior" not in result.edges


@pytest.mark.parametrize("engine", ["direct", "cid"])
def test_a_prior_snooped_from_unrelated_genes_in_replicate_gives_no_network(engine):
    networks, condition, genes = 0, np.arange(24) % 8, pd.Index([f"g{at}" for at in range(80)])
    for seed in range(10):
        rng = np.random.default_rng(seed)
        values = 2 * rng.normal(size=(80, 8))[:, condition] + rng.normal(size=(80, 24))
        frame = pd.DataFrame(values, genes).add_prefix("s")
        closest = np.argsort(-np.corrcoef(values)[:8])[:, 1:9]
        result = grnflow.infer(
            frame,
            {"engine": engine, "roles": {"sources": genes[:8]}, "compute": {"workers": 1}},
            samples=pd.DataFrame({"condition": condition}, frame.columns),
            prior=pd.DataFrame({"source": genes[:8].repeat(8), "target": genes[closest.ravel()]}),
        )
        assert "so it was trusted" in said(result)
        networks += len(result.edges) > 0
    assert networks <= 1
