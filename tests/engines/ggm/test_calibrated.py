import numpy as np
import pandas as pd
import pytest

import grnflow


def layer(result, number=1):
    return set(result.regulators.query("selected and layer == @number")["gene"])


@pytest.mark.parametrize("samples", [150, 5000])
def test_recovers_a_hierarchy_with_its_signs(ggm, hierarchy, samples):
    frame = hierarchy(samples)
    result = ggm(frame)
    edges, regulators = result.edges, result.regulators
    assert set(zip(edges["source"], edges["target"], strict=True)) == frame.attrs["edges"]
    assert edges["sign"].tolist() == [-1 if int(gene[-1]) % 2 else 1 for gene in edges["target"]]
    assert (edges["directed"] == (edges["layer"] == 1)).all()
    assert (regulators.query("selected")[["stability", "triplets"]] > 0.9).all(axis=None)
    assert regulators.query("gene == 'decoy0'")["stability"].max() < 0.2


def test_a_copy_of_a_regulator_is_kept_beside_it(ggm, hierarchy):
    frame = hierarchy()
    frame.loc["decoy0"] = np.exp(frame.loc["mid0"] / 4)
    assert {"mid0", "decoy0"} <= layer(ggm(frame, layers=1))


def test_an_upper_layer_keeps_a_second_parent_but_no_sibling(ggm, hierarchy):
    frame = hierarchy(400)
    second = frame.loc["decoy0"]
    frame.loc["mid0"] += 0.5 * second
    frame.loc[["t0", "t2"]] += 0.4 * second
    frame.loc[["t1", "t3"]] -= 0.4 * second
    frame.loc["decoy1"] += frame.loc["top1"]
    assert layer(ggm(frame), 2) == {"top0", "top1", "decoy0"}


def test_followers_of_a_global_programme_are_not_selected(ggm, hierarchy):
    frame = hierarchy(others=600)
    programme = np.random.default_rng(1).normal(size=frame.shape[1])
    weights = np.where(frame.index.str.startswith("decoy"), 4, 1)
    frame += np.outer(weights, programme)
    assert "decoy" in ggm(frame, procedure="published", layers=1).regulators["gene"][0]
    assert layer(ggm(frame, layers=1)) - {"top0", "top1"} == {"mid0", "mid1", "mid2", "mid3"}


@pytest.mark.parametrize(("samples", "zeros"), [(12, 0), (30, 0), (60, 0.8)])
def test_shuffled_regulators_are_seldom_selected(ggm, hierarchy, samples, zeros):
    found = 0
    for seed in range(30):
        frame = hierarchy(samples, seed).clip(lower=0.85 if zeros else None)
        frame.iloc[:8] = np.random.default_rng(seed).permutation(frame.iloc[:8], axis=1)
        found += bool(layer(ggm(frame, significance={"permutations": 99}, seed=seed, layers=1)))
    assert found <= 4


def test_random_genes_select_few_of_many_significant_regulators(ggm, hierarchy):
    frame, rng = hierarchy(others=800), np.random.default_rng(0)
    modules = rng.normal(size=(20, frame.shape[1]))
    frame += 3 * modules[rng.integers(20, size=len(frame))]
    sources = frame.index[-100:].tolist()
    pathways = [rng.choice(frame.index[:-100], 20, replace=False).tolist() for _ in range(6)]
    tables = [ggm(frame, sources, genes, layers=1).regulators for genes in pathways]
    assert np.mean([(table["p_adjusted"] <= 0.05).sum() for table in tables]) > 10
    assert np.mean([table["selected"].sum() for table in tables]) <= 2


def test_a_shared_programme_makes_no_indirect_link_last(ggm, hierarchy):
    false = 0
    for seed in range(4):
        frame, rng = hierarchy(seed=seed, others=200), np.random.default_rng(seed + 10)
        frame += np.outer(rng.normal(size=len(frame)), rng.normal(size=frame.shape[1]))
        edges = ggm(frame, layers=1).edges
        false += len(set(zip(edges["source"], edges["target"], strict=True)) - frame.attrs["edges"])
    assert false <= 12


def test_p_values_allow_for_sparse_counts(ggm, hierarchy):
    frame = hierarchy()
    frame.loc[["decoy0", "t4", "t5"]] = 0.0
    frame.loc[["decoy0", "t4", "t5"], :"s3"] = np.random.default_rng(0).uniform(1, 2, (3, 4))
    edges = ggm(frame, ["decoy0"], ["t4", "t5"], measure="pearson").edges
    # Four samples coincide in 1 of about 4 million orders; Student's t makes that far rarer.
    assert len(edges) == 2
    assert edges["p_value"].between(1e-9, 1e-3).all()


def test_few_samples_give_regulators_with_edges_and_triplets(ggm, lignin):
    frame, sources, targets, _ = lignin
    for seed in range(3):
        few = frame.sample(15, random_state=seed, axis=1)
        table = ggm(few, sources, targets, design="independent", layers=1)
        assert "no_link" not in set(table.regulators["outcome"])
        assert table.regulators.query("selected")["triplets"].min() > 0


def test_specificity_fades_as_the_matrix_shrinks(ggm, hierarchy):
    def allowed(others):
        events = ggm(hierarchy(30, others=others), layers=1).audit
        return next(event["by_chance"] for event in events if event["event"] == "bars")

    assert allowed(1000) == 1
    assert allowed(520) < allowed(480) < 1.5 * allowed(520)


def test_a_regulator_among_the_targets_is_found_by_the_other_genes(ggm, hierarchy):
    pathway = [f"t{number}" for number in range(16)]
    outside, inside = (
        ggm(hierarchy(), targets=pathway + more) for more in ([], ["mid0", "decoy0"])
    )
    assert inside.network.layers == dict(outside.network.layers) | {"decoy0": 0}
    assert set(zip(inside.edges["source"], inside.edges["target"], strict=True)) == set(
        zip(outside.edges["source"], outside.edges["target"], strict=True)
    )


def test_without_a_list_of_regulators_no_target_is_a_candidate(ggm, hierarchy):
    assert not ggm(hierarchy(), sources="all").regulators["gene"].str.fullmatch(r"t\d+").any()


def test_every_gene_of_the_matrix_may_be_a_target():
    values = np.random.default_rng(0).normal(size=(40, 60))
    values[5:] += values[0]
    matrix = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s")
    roles = {"sources": matrix.index[:5], "targets": matrix.index}
    assert set(grnflow.infer(matrix, {"engine": "ggm", "roles": roles}).edges["source"]) == {"g0"}


def test_of_two_targets_that_follow_only_each_other_one_is_the_regulator():
    values = np.random.default_rng(0).normal(size=(200, 100))
    values[1] += 2 * values[0]
    matrix = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s")
    roles = {"sources": ["g0", "g1", "g5"], "targets": ["g0", "g1", "g2"]}
    edges = grnflow.infer(matrix, {"engine": "ggm", "roles": roles}).edges
    assert sorted(edges[["source", "target"]].to_numpy().ravel()) == ["g0", "g1"]
