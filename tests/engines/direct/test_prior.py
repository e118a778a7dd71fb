import numpy as np
import pandas as pd
import pytest
from scipy.optimize import check_grad
from scipy.special import expit

from grnflow.engines.direct.prior_model import Pairs, fit_prior_model, loss
from tests.regulons import Hidden, pairs

HIDDEN = Hidden.drawn()


@pytest.fixture(scope="module")
def result():
    return HIDDEN.infer(HIDDEN.prior)


def test_it_confirms_drops_and_adds_edges(result):
    found, prior, truth = pairs(result.edges), pairs(HIDDEN.prior), pairs(HIDDEN.truth)
    assert prior & truth <= found
    assert not (prior - truth) & found
    assert len({pair for pair in found & truth - prior if pair[0] != "tf7"}) >= 18  # of 21
    assert len(found - truth) <= 3
    assert pairs(result.edges[result.edges["in_prior"]]) == prior & found
    assert not {source for source, _ in pairs(HIDDEN.infer(None).edges)} - {"tf7"}


def test_a_dropped_prior_edge_is_explained(result):
    tables = {"edges": result.edges, **result.tables}
    sentences = result.recipe.engine.explain(["tf1", "other1"], tables, [])
    assert "A prior edge needs a factor of 2 to pass." in sentences


def test_a_regulator_that_the_prior_lacks_keeps_its_edges(result):
    assert {pair for pair in pairs(HIDDEN.truth) if pair[0] == "tf7"} <= pairs(result.edges)


def test_an_activity_gives_signs_only_if_the_prior_has_them(result):
    both = result.edges.merge(HIDDEN.truth, on=["source", "target"])
    assert (both["sign_x"] == both["sign_y"]).all()
    assert (both["sign_x"] < 0).sum() >= 6
    unsigned = HIDDEN.infer(HIDDEN.prior.drop(columns="sign")).edges
    assert set(unsigned["sign"][unsigned["source"] == "tf1"]) == {0}


def test_genes_without_a_role_still_show_the_activity():
    edges = HIDDEN.infer(HIDDEN.prior, targets=["t1_14", "t2_0", "other0"]).edges
    assert pairs(edges) == {("tf1", "t1_14"), ("tf2", "t2_0")}


def test_one_regulon_is_enough():
    edges = HIDDEN.infer(HIDDEN.prior.query("source == 'tf1'")).edges
    assert {("tf1", f"t1_{at}") for at in range(12)} <= pairs(edges)


@pytest.mark.parametrize("count", [1, 2])
def test_a_prior_too_small_to_judge_is_harmless(count):
    edges = HIDDEN.infer(HIDDEN.prior.head(count)).edges
    pd.testing.assert_frame_equal(edges.drop(columns="in_prior"), HIDDEN.infer(None).edges)


def drawn_pairs(count):
    rng = np.random.default_rng(0)
    features, regulators = rng.normal(size=(count, 2)), np.arange(count) % 4
    true = rng.random(count) < expit(-5 + features @ [3, 0])
    held = (true & (rng.random(count) < 0.6)) | (rng.random(count) < 0.02 * (1 + regulators))
    densities = np.bincount(regulators, held) / (count / 4)
    return Pairs(features, held.astype(float), regulators, np.ones(count)), densities


def test_the_model_recovers_a_priors_recall_and_weights():
    model = fit_prior_model(*drawn_pairs(60_000), np.zeros(2))
    assert model.recall == pytest.approx(0.6, abs=0.07)
    assert model.weights == pytest.approx([3, 0], abs=0.4)


def test_the_gradient_is_that_of_the_loss():
    data, at = drawn_pairs(500), np.array([0.2, -4, 1, 0.5])
    assert check_grad(lambda x: loss(x, *data)[0], lambda x: loss(x, *data)[1], at) < 1e-5
