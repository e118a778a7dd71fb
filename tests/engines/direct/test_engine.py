import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score

import grnflow
from grnflow.core.expression import Expression
from grnflow.core.roles import Roles
from grnflow.engines.common.job import Job
from grnflow.engines.direct import Direct
from grnflow.engines.direct.edges import in_turn
from grnflow.engines.direct.profiles import Profiles
from grnflow.errors import UserError
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context
from grnflow.runtime.tasks import TaskRunner
from grnflow.simulate.syntren import Syntren


def infer(values, sources="all", targets="all", significance=None, **engine):
    frame = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s")
    recipe = {
        "engine": {"name": "direct", **engine},
        "roles": {"sources": sources, "targets": targets},
        "significance": significance or {},
        "compute": {"workers": 1},
    }
    return grnflow.infer(frame, recipe)


def profiles_of(values):
    return Profiles.of(Job(Expression(values, names(len(values)), None), None, None, Context()))


def names(count):
    return [f"g{row}" for row in range(count)]


def pairs(table):
    return list(zip(table["source"], table["target"], strict=True))


def event(result, name):
    return next((event for event in result.audit if event["event"] == name), None)


def stars(rng, samples=100):
    """Genes 0 to 2 regulate ten genes each, and the last ten are unrelated."""
    values = rng.normal(size=(43, samples))
    values[3:33] += np.repeat(values[:3], 10, axis=0)
    return values, {(f"g{row // 10}", f"g{row + 3}") for row in range(30)}


def test_hubs_are_found_and_point_outward_without_a_list():
    values, true = stars(np.random.default_rng(0))
    result = infer(values)
    assert set(pairs(result.ranking.head(30))) == set(pairs(result.edges)) == true
    assert not result.edges["directed"].any()
    assert result.edges["score"].is_monotonic_decreasing
    assert event(result, "trust")["trust"] > 0.9


def test_an_indirect_link_is_dropped_and_signs_are_kept():
    values = np.random.default_rng(0).normal(size=(3, 300))
    values[1] += 1.5 * values[0]
    values[2] -= values[1]
    edges = infer(values, names(2)).edges
    signs = {frozenset(pair): sign for pair, sign in zip(pairs(edges), edges["sign"], strict=True)}
    assert signs == {frozenset(names(2)): 1, frozenset(["g1", "g2"]): -1}
    assert edges["directed"].tolist() == (edges["target"] == "g2").tolist()
    assert (edges["stability"] == 1).all()


def test_a_source_with_a_near_copy_is_chosen_again_less_often():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(50, 80))
    values[10:] += np.repeat(values[:2], 20, axis=0)
    values[2] = values[1] + 0.1 * values[2]
    edges = infer(values, names(10), names(50)[10:]).edges
    sure = edges["source"] == "g0"
    assert sure.sum() == 20
    assert edges["stability"][sure].min() > 0.9 > edges["stability"][~sure].median()


def test_a_significant_source_that_does_not_stand_out_is_no_edge():
    """Thirty sources follow the hidden cause of each target equally well."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(150, 100)) + 1.5 * np.tile(rng.normal(size=(3, 100)), (50, 1))
    result = infer(values, names(90), names(150)[90:])
    assert (result.tables["rejected"]["reason"] == "no_lead").sum() > 2 * len(result.edges)


def test_a_u_shape_is_found_among_many_candidates():
    values = np.random.default_rng(0).normal(size=(201, 150))
    values[200] = values[7] ** 2 + 0.5 * values[200]
    result = infer(values, names(200), ["g200"])
    assert pairs(result.ranking)[0] == ("g7", "g200")
    assert result.edges[["source", "sign"]].to_numpy().tolist() == [["g7", 0]]
    assert result.edges["probability"].item() > 0.9


def test_knockouts_are_recognised_and_beat_correlation():
    data = Syntren(genes=60, samples=60, perturbation="knockouts").simulate(
        np.random.default_rng(0)
    )
    frame = pd.DataFrame(data.values, data.genes, data.samples)

    def precision(engine):
        ranking, true = grnflow.infer(frame, {"engine": engine}).ranking, {*pairs(data.true_edges)}
        return average_precision_score([pair in true for pair in pairs(ranking)], ranking["score"])

    assert event(infer(data.values), "perturbed")
    assert precision("direct") > 1.3 * precision({"name": "pairwise", "measure": "pearson"})


def test_hidden_causes_lower_the_trust_and_the_effective_samples():
    rng = np.random.default_rng(0)
    result = infer(
        rng.normal(size=(100, 25)) @ rng.normal(size=(25, 400)) + rng.normal(size=(100, 400))
    )
    assert event(result, "trust")["trust"] < 0.1
    assert event(result, "trust")["effective_samples"] < 60
    assert len(result.edges) < 10


@pytest.mark.parametrize("kind", ["normal", "skewed", "zeros"])
def test_independent_genes_give_no_network(kind):
    rng, reasons = np.random.default_rng(0), []
    for _ in range(10):
        values = rng.normal(size=(25, 80))
        values = values if kind == "normal" else np.exp(values)
        values *= rng.random(values.shape) < (0.15 if kind == "zeros" else 1)
        reasons.append(infer(values).network.empty_reason)
    assert sum("No pair is significant" in reason for reason in reasons) >= 9


def test_tests_match_regression():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3, 400))
    values[1] += values[0]
    values[2] += 0.5 * values[0] + 0.15 * values[1]
    profiles = profiles_of(values)
    second = in_turn((np.array([2]), np.array([[0, 1]]), np.ones((1, 2))), profiles, 400).iloc[1]

    given = np.array([profiles.responses[0], profiles.u_shapes[0]]).T
    x, y = (v - given @ np.linalg.lstsq(given, v)[0] for v in profiles.responses[1:])
    r = np.corrcoef(x, y)[0, 1]

    def tail(r, freedom):
        return stats.t.sf(r * np.sqrt(freedom / (1 - r**2)), freedom)

    assert second["partial_correlation"] == pytest.approx(r, abs=1e-5)
    assert 1 <= second["p_value"] / (4 * tail(r, 396)) < 1.5


@pytest.mark.parametrize(("weight", "least_p"), [(4, 1), (1.9, 1e-4)])
def test_a_link_must_also_hold_alone_and_with_the_same_sign(weight, least_p):
    values = np.random.default_rng(0).normal(size=(3, 1000))
    values[1] += values[0]
    values[2] = 0.3 * values[2] + weight * values[0] - values[1]
    task = np.array([2]), np.array([[0, 1]]), np.ones((1, 2))
    second = in_turn(task, profiles_of(values), 1000).iloc[1]
    assert second["partial_correlation"] < -0.8
    assert second["p_value"] >= least_p


def test_alpha_and_the_correction_set_the_cut():
    values, _ = stars(np.random.default_rng(0))
    level = infer(values).edges["p_value"].median()
    half = infer(values, significance={"correction": "none", "alpha": level}).edges
    strict = infer(values, significance={"correction": "bonferroni"}).edges
    assert len(half) == 15
    np.testing.assert_allclose(strict["q_value"], strict["p_value"] * (43 * 42 / 2))


@pytest.mark.parametrize("samples", [4, 5, 30])
@pytest.mark.parametrize("sources", [1, 2, 12])
def test_twins_ties_and_few_samples_give_finite_scores(samples, sources):
    values = np.random.default_rng(samples).normal(size=(25, samples))
    values[1], values[2], values[3] = values[0], -values[0], np.arange(samples) == 0
    values[4:8] = np.sign(values[4:8] - values[4:8].mean(axis=1, keepdims=True))
    result = infer(values, names(sources))
    assert len(result.ranking) == result.study.roles.pairs
    assert np.isfinite(result.ranking["score"]).all()
    assert result.edges.notna().all(axis=None)


def test_naming_targets_only_selects_from_the_ranking():
    values, _ = stars(np.random.default_rng(1))
    whole, part = infer(values).ranking, infer(values, targets=["g5", "g20"]).ranking
    expected = whole[whole["target"].isin(["g5", "g20"])].reset_index(drop=True)
    pd.testing.assert_frame_equal(part, expected)


def test_max_parents_limits_the_edges_of_a_target():
    values = np.random.default_rng(0).normal(size=(5, 500))
    values[4] = values[:4].sum(axis=0) + 0.1 * values[4]
    assert len(infer(values, names(4), ["g4"]).edges) == 4
    assert len(infer(values, names(4), ["g4"], max_parents=2).edges) == 2


def test_scores_on_disk_give_the_same_network():
    values, _ = stars(np.random.default_rng(0))
    rows, labels = np.arange(len(values)), np.array(names(100), dtype=object)
    job = Expression(values, labels[rows], labels), Roles(rows, rows), Significance()
    small, large = (Direct().infer(*job, Context(runner=TaskRunner(memory=m))) for m in (1, 1e9))
    assert isinstance(small.ranking.scores, np.memmap)
    pd.testing.assert_frame_equal(small.edges, large.edges, check_exact=True)


def test_one_gene_in_both_roles_is_refused():
    with pytest.raises(UserError, match="roles"):
        infer(np.random.default_rng(0).normal(size=(5, 10)), ["g0"], ["g0"])


def test_explain_says_where_a_pair_passed_or_was_lost():
    result = infer(stars(np.random.default_rng(0))[0])
    tables = {"edges": result.edges, "genes": result.genes, **result.tables}

    def explain(*pair):
        return " ".join(Direct().explain(pair, tables, result.audit))

    assert "its stability" in explain("g3", "g0")
    assert "30 passed" in explain("g3", "g0")
    lost = result.tables["rejected"].iloc[0]
    assert lost.q_value > 0.05
    assert f"failed, with p {lost.p_value:.2g}" in explain(lost.target, lost.source)
    assert "lost at the ranking" in explain(*result.ranking.iloc[-1][["source", "target"]])


def test_a_programme_and_its_bystanders_give_way_to_the_regulators():
    """Dense co-expression turns the sparse model off, so the damping decides."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 60))
    hidden = rng.normal(size=(8, 60))
    values[40:] += np.tile(values[:20], (18, 1)) + rng.normal(size=(360, 8)) @ hidden
    values[20:40] = 0.3 * values[20:40] + hidden[np.arange(20) % 8]
    result = infer(values, names(40), names(400)[40:])
    true = [int(source[1:]) == int(target[1:]) % 20 for source, target in pairs(result.ranking)]
    assert event(result, "trust")["trust"] < 0.1
    assert average_precision_score(true, result.ranking["score"]) > 0.9
