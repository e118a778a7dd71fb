from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import grnflow
from grnflow.contracts.measure import Measure
from grnflow.core.audit import Audit
from grnflow.core.expression import Expression
from grnflow.core.roles import Roles
from grnflow.engines.aracne.engine import Aracne
from grnflow.engines.clr import Clr
from grnflow.engines.common import scorer
from grnflow.engines.pairwise import Pairwise
from grnflow.errors import UserError
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context
from grnflow.runtime.tasks import TaskRunner

ROLES = {
    "all": Roles(np.arange(30), np.arange(30)),
    "overlapping": Roles(np.arange(3, 21), np.arange(0, 30, 2)),
    "disjoint": Roles(np.array([29]), np.arange(20)),
}


class Covariance(Measure):
    """A measure as an outside package would write it."""

    name: ClassVar[str] = "covariance"
    symmetric: ClassVar[bool] = True
    signed: ClassVar[bool] = True
    has_partial: ClassVar[bool] = False

    def scores(self, genes, sources, targets):
        return genes[sources] @ genes[targets].T / genes.shape[1]

    def p_values(self, genes, scores, sources, targets):
        return 2 * stats.norm.sf(np.abs(scores.astype(float)) * genes.shape[1] ** 0.5)


class Lopsided(Covariance):
    symmetric: ClassVar[bool] = False

    def scores(self, genes, sources, targets):
        return super().scores(genes, sources, targets) * (1 + (sources[:, None] > targets) / 10)


@pytest.fixture
def values(monkeypatch):
    """Related genes, scanned in many narrow strips."""
    monkeypatch.setattr(scorer, "_STRIP_PAIRS", 1)
    monkeypatch.setattr(scorer, "_BLOCK_VALUES", 1)
    monkeypatch.setattr(scorer, "_LEAST_SIDE", 4)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(30, 3)) @ rng.normal(size=(3, 80)) + 2 * rng.normal(size=(30, 80))
    return stats.zscore(values, axis=1)


def infer(engine, values, roles, context=None, **significance):
    genes, samples = (np.arange(size).astype(str).astype(object) for size in values.shape)
    matrix, significance = Expression(values, genes, samples), Significance(**significance)
    network = engine.infer(matrix, roles, significance, context or Context())
    return network.among(genes, roles), network.edges.astype({"source": int, "target": int})


def assert_ranking(network, roles, expected):
    sources, targets, scores = network.ranking.best(10_000)
    assert len(scores) == roles.pairs
    assert roles.allow(sources, targets).all()
    np.testing.assert_allclose(scores, expected[sources, targets], atol=1e-4)


def information(values):
    r = stats.spearmanr(values, axis=1).statistic - np.eye(len(values))
    return -np.log(1 - r**2) / 2


@pytest.mark.parametrize("roles", ROLES.values(), ids=ROLES)
@pytest.mark.parametrize("correction", ["bh", "by", "holm", "bonferroni"])
@pytest.mark.parametrize("limit", [2, 15, 1000])
def test_edges_match_statsmodels_whatever_the_limit(values, roles, correction, limit):
    pairs = {frozenset((s, t)) for s in roles.sources for t in roles.targets if s != t}
    pairs, r = np.array([sorted(pair) for pair in pairs]), np.corrcoef(values)
    p_values = 2 * stats.norm.sf(np.abs(r[*pairs.T]) * 80**0.5)
    method = {"bh": "fdr_bh", "by": "fdr_by"}.get(correction, correction)
    passes, q_values, *_ = multipletests(p_values, method=method)
    expected = np.argsort(p_values)[: min(limit, passes.sum())]
    context, engine = Context(), Pairwise(measure=Covariance(), max_edges=limit)
    network, edges = infer(engine, values, roles, context, correction=correction)
    source, target = edges["source"].to_numpy(), edges["target"].to_numpy()
    np.testing.assert_array_equal(np.sort([source, target], axis=0).T, pairs[expected])
    np.testing.assert_allclose(
        edges["q_value"], q_values[expected], rtol=3e-3 if limit < 1000 else 1e-4
    )
    np.testing.assert_array_equal(edges["sign"], np.sign(r[source, target]))
    np.testing.assert_array_equal(edges["directed"], ~roles.allow(target, source))
    assert roles.allow(source, target).all()
    warned = any(event["event"] == "max_edges" for event in context.audit.events)
    assert warned == (passes.sum() > limit)
    assert_ranking(network, roles, np.abs(r))


def test_an_asymmetric_measure_tests_both_ways_and_lists_the_better(values):
    network, edges = infer(
        Pairwise(measure=Lopsided()), values, ROLES["all"], correction="bonferroni"
    )
    assert len(edges)
    assert (edges["source"] > edges["target"]).all()
    np.testing.assert_allclose(edges["q_value"], edges["p_value"] * 30 * 29)
    assert_ranking(network, ROLES["all"], np.abs(np.corrcoef(values)) * (1 + np.tri(30) / 10))
    with pytest.raises(ValueError, match="needs a symmetric measure"):
        Aracne(measure=Lopsided())


@pytest.mark.parametrize("roles", ROLES.values(), ids=ROLES)
@pytest.mark.parametrize(("tolerance", "thirds"), [(0, "all"), (0.3, "all"), (0, "sources")])
def test_aracne_matches_a_loop_over_triangles(values, roles, tolerance, thirds):
    mi, expected = information(values), information(values)
    for s, t in np.ndindex(mi.shape):
        for k in range(30) if thirds == "all" else roles.sources:
            if mi[s, t] < (1 - tolerance) * min(mi[s, k], mi[t, k]):
                expected[s, t] = 0
    network, edges = infer(Aracne(tolerance=tolerance, intermediates=thirds), values, roles)
    assert_ranking(network, roles, expected)
    assert expected[edges["source"], edges["target"]].all()


@pytest.mark.parametrize("roles", ROLES.values(), ids=ROLES)
def test_clr_matches_its_formula(values, roles):
    z = np.maximum(stats.zscore(information(values), axis=1), 0)
    network, edges = infer(Clr(min_score=2), values, roles)
    assert_ranking(network, roles, np.hypot(z, z.T))
    assert edges["score"].min() >= 2


@pytest.mark.parametrize("engine", [Pairwise, Aracne, Clr])
def test_a_matrix_on_disk_and_two_workers_change_nothing(values, engine):
    tight = Context(runner=TaskRunner(workers=2, memory=1))
    (small, edges), (_, expected) = (
        infer(engine(), values, ROLES["all"], c) for c in (tight, None)
    )
    assert isinstance(small.ranking.scores, np.memmap)
    assert len(edges)
    pd.testing.assert_frame_equal(edges, expected, check_exact=True)


@pytest.mark.parametrize("measure", ["cid", "mi"])
def test_a_u_shape_has_sign_zero(measure):
    x, noise, other = np.random.default_rng(0).normal(size=(3, 100))
    values = np.array([x, x**2 + noise / 2, other - 2 * x])
    _, edges = infer(Pairwise(measure=measure), values, Roles(np.array([0]), np.array([1, 2])))
    assert dict(zip(edges["target"], edges["sign"], strict=True)) == {1: 0, 2: -1}


@pytest.mark.parametrize("engine", [Pairwise, Aracne, Clr])
def test_independent_genes_give_an_empty_network_and_a_reason(engine):
    runs = np.random.default_rng(0).lognormal(size=(100, 30, 20))
    networks = [infer(engine(), values, ROLES["all"])[0] for values in runs]
    assert sum(network.edges.empty for network in networks) >= 90
    assert all(bool(network.empty_reason) == network.edges.empty for network in networks)


@pytest.mark.parametrize("engine", ["pairwise", "aracne", "clr"])
@pytest.mark.parametrize("measure", ["cid", "mi", "pearson", "spearman"])
def test_four_samples_and_twins_give_a_warning_and_a_finite_ranking(engine, measure):
    values = [[1, 2, 3, 4], [2, 4, 6, 8], [0, 0, 0, 1], [1, 0, 0, 1], [3, 1, 4, 2]]
    frame = pd.DataFrame(values, index=list("abcde")).add_prefix("s") + 0.5
    result = grnflow.infer(frame, {"engine": {"name": engine, "measure": measure}})
    assert len(result.ranking) == 20
    assert np.isfinite(result.ranking["score"]).all()
    assert result.edges.empty
    assert [event["level"] for event in result.audit if event["event"] == "power"] == ["warning"]


@pytest.mark.parametrize(("engine", "targets"), [(Pairwise, 70_000), (Aracne, 10)])
def test_too_many_pairs_are_refused(engine, targets):
    genes = np.arange(70_000)
    matrix = Expression(np.zeros((len(genes), 8)), genes, genes[:8])
    with pytest.raises(UserError, match=r"more than the .*4,000,000,000"):
        engine().check(matrix, Roles(genes, genes[:targets]), Significance(), Audit())


@pytest.mark.parametrize("engine", ["aracne", "clr"])
def test_accuracy_is_minets(engine, data_folder):
    folder = data_folder / "dream4_mf1"
    frame = pd.read_csv(folder / "expression.tsv.gz", sep="\t", index_col=0)
    recipe = {"engine": engine, "evaluate": {"edges": str(folder / "gold.tsv")}}
    found = grnflow.infer(frame, recipe).evaluation["edges"]["average_precision"]
    peers = pd.read_csv(data_folder / "peers.tsv", sep="\t", index_col=0)
    assert found == pytest.approx(peers.loc["dream4_mf1", engine], rel=0.02)
