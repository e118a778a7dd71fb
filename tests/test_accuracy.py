"""Floors under the documented figures on public data, about 5% below each."""

import numpy as np
import pandas as pd
import pytest

import grnflow


@pytest.fixture
def infer(data_folder):
    """Run on a public set, whose regulators are the sources unless others are given."""
    matrices = {}

    def run(name, engine, targets="all", sources=None, edges=None, sheet=None, **recipe):
        folder = data_folder / name
        if name not in matrices:
            matrices[name] = pd.read_table(folder / "expression.tsv.gz", index_col=0)
        listed = folder / "regulators.txt"
        roles = {"sources": sources or (listed if listed.exists() else "all"), "targets": targets}
        recipe |= {"engine": engine, "roles": roles, "compute": {"workers": 1}}
        return grnflow.infer(matrices[name], recipe, prior=edges, samples=sheet)

    return run


@pytest.mark.parametrize(
    ("name", "rule", "floor"),
    [
        ("bsubtilis", "dream5", 0.156),
        ("dream5_ecoli_subset", "dream5", 0.119),
        ("yeast_rapamycin100", "dream5", 0.32),
        ("ecoli_stress_ts", "dream5", 0.053),
        ("dream4_mf1", "all", 0.208),
        ("dream4_mf2", "all", 0.235),
        ("dream4_mf3", "all", 0.333),
        ("syntren_yeast200_n100", "all", 0.19),
    ],
)
def test_average_precision_of_direct(infer, data_folder, name, rule, floor):
    result = infer(
        name, "direct", evaluate={"edges": data_folder / name / "gold.tsv", "rule": rule}
    )
    assert result.evaluation["edges"]["average_precision"] >= floor


def test_average_precision_of_direct_on_cells(infer, data_folder):
    known = {"edges": next(data_folder.glob("beeline_mDC/gold.tsv*")), "rule": "dream5"}
    scores = infer("beeline_mDC", "direct", evaluate=known).evaluation["edges"]
    assert scores["average_precision"] >= 0.061


@pytest.mark.parametrize(
    ("name", "precision", "f1"),
    [
        ("dream4_mf1", 0.85, 0.25),
        ("dream4_mf2", 0.9, 0.2),
        ("dream4_mf3", 0.87, 0.42),
        ("dream5_ecoli_subset", 0.119, 0.081),
    ],
)
def test_edges_of_cid(infer, data_folder, name, precision, f1):
    gold = pd.read_table(data_folder / name / "gold.tsv")
    known = {"edges": data_folder / name / "gold.tsv"}
    result = infer(name, "cid", sources=sorted(set(gold.iloc[:, 0])), evaluate=known)
    scores = result.evaluation["edges"]["undirected"]
    assert scores["precision"] >= precision
    assert scores["f1"] >= f1


def test_ggm_finds_the_regulators_of_lignin(infer, data_folder):
    folder = data_folder / "ath_wood"
    first = infer("ath_wood", {"name": "ggm", "layers": 1}, folder / "pathway.txt").regulators
    positives = (folder / "positives.txt").read_text().split()
    assert first["gene"].head(14).isin(positives).sum() >= 12
    snd1, myb46 = "AT1G32770", "AT5G12870"
    assert {snd1, myb46} <= set(first["gene"][first["selected"]])
    assert first["rival_count"].max() < 20  # even where a regulator has one weak edge


def test_ggm_ranks_the_regulator_of_a_regulon(infer, data_folder):
    ranks, regulators = [], (data_folder / "bsubtilis/regulators.txt").read_text().split()
    for regulator, targets in pd.read_table(data_folder / "bsubtilis/regulons.tsv").to_numpy():
        few = {"permutations": 19}  # the ranking does not depend on them
        engine = {"name": "ggm", "layers": 1}
        others = sorted(set(regulators) - set(targets.split(",")))  # the task ranks only these
        table = infer("bsubtilis", engine, targets.split(","), others, significance=few).regulators
        ranks.append(table.set_index("gene")["rank"].get(regulator, np.inf))
    assert np.mean(np.equal(ranks, 1)) >= 0.29
    assert np.mean(np.less_equal(ranks, 10)) >= 0.65


def test_direct_cleans_a_noisy_prior_and_extends_a_partial_one(infer, data_folder):
    name, rng = "dream5_ecoli_subset", np.random.default_rng(0)
    known = {"edges": data_folder / name / "gold.tsv", "rule": "dream5"}
    gold = pd.read_table(known["edges"]).set_axis(["source", "target"], axis=1)
    genes, half = gold["target"].unique(), gold.sample(frac=0.5, random_state=0)
    false = pd.concat([half.assign(target=rng.choice(genes, len(half))) for _ in range(5)])
    noisy = infer(name, "direct", edges=pd.concat([half, false]), evaluate=known)
    assert noisy.evaluation["edges"]["average_precision"] >= 0.51
    partial = gold[gold["target"].isin(rng.permutation(genes)[len(genes) // 5 :])]
    extended = infer(name, "direct", edges=partial, evaluate=known)
    assert extended.evaluation["edges"]["outside_prior"]["average_precision"] >= 0.53


def test_direct_with_yeast_promoters(infer, data_folder):
    folder = data_folder / "yeast_gasch"
    files = {
        "promoters": "promoters.fa.gz",
        "motifs": "motifs.jaspar",
        "motif_genes": "symbols.tsv",
    }
    known = {"edges": folder / "gold.tsv", "rule": "dream5"}
    prior = {key: folder / file for key, file in files.items()}
    result = infer("yeast_gasch", "direct", prior=prior, evaluate=known)
    assert result.evaluation["edges"]["average_precision"] >= 0.147


def test_ggm_ranks_yeast_regulators_by_a_prior(infer, data_folder):
    folder, ranks = data_folder / "yeast_gasch", []
    prior = pd.read_table(folder / "prior.tsv.gz").rename(columns={"regulator": "source"})
    for regulator, targets in pd.read_table(folder / "regulons.tsv").to_numpy()[::4]:
        engine, few = {"name": "ggm", "layers": 1}, {"permutations": 19}
        result = infer("yeast_gasch", engine, targets.split(","), edges=prior, significance=few)
        ranks.append(result.regulators.set_index("gene")["rank"].get(regulator, np.inf))
    assert np.exp(np.log(ranks).mean()) <= 20


@pytest.mark.parametrize(
    ("name", "gold", "floor"),
    [
        ("dream4_ts1", "gold.tsv", 0.28),
        ("dream4_ts3", "gold.tsv", 0.27),
        ("dream4_ko1", "gold.tsv", 0.62),
        ("yeast_tfko", "gold_curated.tsv.gz", 0.44),
    ],
)
def test_direct_finds_and_uses_times_and_knock_outs(infer, data_folder, name, gold, floor):
    folder = data_folder / name
    known = {"edges": folder / gold, "rule": "all" if "dream4" in name else "dream5"}
    sheet = pd.read_table(folder / "samples.tsv", index_col=0)
    result = infer(name, "direct", sheet=sheet, evaluate=known)
    assert result.evaluation["edges"]["average_precision"] >= floor


def test_the_network_of_direct_is_precise(infer, data_folder):
    name = "dream5_ecoli_subset"
    scores = infer(name, "direct", evaluate={"edges": data_folder / name / "gold.tsv"}).evaluation
    assert scores["edges"]["precision"] >= 0.34
    assert scores["edges"]["correct"] >= 101
