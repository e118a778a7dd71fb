from functools import partial

import numpy as np
import pandas as pd
import pytest

import grnflow
from grnflow.engines.cid import best_step as module
from grnflow.engines.cid.best_step import Shuffling, best_candidates
from grnflow.engines.cid.permutations import PartialTest, candidate_kernels
from grnflow.stats.cid import robustly_scaled
from grnflow.stats.resampling import shuffles


@pytest.fixture
def published(cid):
    return partial(cid, procedure="published")


@pytest.mark.parametrize("seed", range(12))
def test_dropping_candidates_never_changes_the_first_two(seed, monkeypatch):
    monkeypatch.setattr(module, "_BLOCK_VALUES", 20 * 15**2)
    rng = np.random.default_rng(seed)
    values = robustly_scaled(rng.normal(size=(42, 15)) + seed / 12 * rng.normal(size=15))
    tests = [PartialTest(values[0], values[1:2]), PartialTest(values[1], values[:1])]
    orders, kernels = shuffles(rng, 99, 15), candidate_kernels(values[2:], 2)
    scores, p_values = best_candidates(
        tests, values[2:], Shuffling(orders, 0.2, "none"), exhaustive=False
    )
    counts = [t.exceedances(kernels, t.values(kernels), orders, np.full(40, 99)) for t in tests]
    exact = (np.ravel(counts) + 1) / 100
    best = np.lexsort((-scores.ravel(), exact))[:2]
    assert list(np.lexsort((-scores.ravel(), p_values.ravel()))[:2]) == list(best)
    assert p_values.ravel()[best] == pytest.approx(exact[best])


def test_steps_hold_the_exact_values(published, six, pairs):
    frame = six()
    result, genes, path = published(frame, start=["A11"]), frame.T, ["A11"]
    assert pairs(result.edges) >= {"A11-A21", "A11-A22", "A21-A31", "A21-A32"}
    for step in result.tables["paths"].itertuples():
        near = step.source if step.added == step.target else step.target
        given = [genes[gene] for gene in path if gene != near]
        assert step.score == pytest.approx(grnflow.pcid(genes[near], genes[step.added], given))
        assert step.cid == pytest.approx(
            grnflow.pcid(genes[step.source], genes[step.target], given)
        )
        if step.p_value == step.p_swapped:
            assert step.cid > step.cid_reverse
        else:
            assert (step.p_swapped < step.p_value) == (step.source == step.added)
        path.append(step.added)
    plain = {gene: grnflow.cid(genes["A11"], genes[gene]) for gene in frame.index.drop("A11")}
    assert result.ranking.set_index("target")["score"].to_dict() == pytest.approx(plain)


def test_rates_are_near_the_papers(published, six):
    found = [published(six(25, seed), start=["B"]).edges.size > 0 for seed in range(60)]
    assert 0.08 < np.mean(found) < 0.35


def test_roles_limit_and_orient_the_steps(published, six):
    roles = {"sources": ["A11", "A21"], "targets": ["A21", "A22", "A31", "A32"]}
    edges = published(six(60), roles, start=["A11"]).edges
    assert set(edges["source"]) == {"A11", "A21"}
    assert set(edges["oriented_by"]) == {"roles"}
    added = published(six(60), roles, start=["A11"], stop_at_target_only=True).tables["paths"].added
    assert list(added.isin(roles["sources"])) == [True] * (len(added) - 1) + [False]
    assert len(added) < len(edges)
    assert set(published(six(60), roles, start=["A11"], layers=1).edges["source"]) == {"A11"}


def test_screen_drops_a_gene_that_matters_only_given_another(published):
    values = np.random.default_rng(1).normal(size=(3, 60))
    values[2] -= np.polyval(np.polyfit(values[0], values[2], 3), values[0])
    values[1] = values[0] + 0.8 * values[2] + 0.1 * values[1]
    assert len(published(values, start=["g0"]).edges) == 2
    result = published(values, start=["g0"], screen=True)
    assert len(result.edges) == 1
    assert list(result.tables["screen"]["target"]) == ["g1"]


def test_a_correction_covers_the_steps_tests(published, six):
    paths = published(six(50), None, {"correction": "bonferroni"}, start=["A11"]).tables["paths"]
    assert list(paths["q_value"] / paths["p_value"])[:2] == pytest.approx([5, 8])


def test_cbf3_joins_the_cbfs_to_the_cor_genes(published, data_folder, pairs):
    folder = data_folder / "ath_cold"
    names = pd.read_csv(folder / "symbols.tsv", sep="\t", index_col=0, header=None)[1]
    frame = pd.read_csv(folder / "expression.tsv.gz", sep="\t", index_col=0)
    frame = frame[frame.index.isin(names.index)].rename(names)
    found = pairs(published(frame, start=["CBF1", "CBF2", "CBF3"]).edges)
    assert sum("COR" not in pair for pair in found) >= 2
    assert {pair[:4] for pair in found if "CBF" in pair and "COR" in pair} == {"CBF3"}
