"""Time courses and perturbations, in every engine that uses them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import grnflow
from grnflow.engines.common.effects import Effects
from grnflow.errors import UserError
from grnflow.jobs.explain import explain_result
from grnflow.simulate.syntren import Syntren

TIMES, PERTURBED = {"time": "time", "series": "series"}, {"perturbed": "perturbed"}


def infer(matrix, sheet, design="auto", engine="direct", **roles):
    recipe = {"engine": engine, "design": design, "roles": roles, "compute": {"workers": 1}}
    return grnflow.infer(matrix, recipe, samples=sheet)


def simulated(**keys):
    data = Syntren(genes=50, **keys).simulate(np.random.default_rng(0))
    matrix = pd.DataFrame(data.values, data.genes, data.samples)
    return matrix, data.sample_sheet.set_axis(data.samples), pairs(data.true_edges)


def pairs(table):
    return set(zip(table["source"], table["target"], strict=True))


def precision(result, true):
    ranking = result.ranking
    listed = zip(ranking["source"], ranking["target"], strict=True)
    return average_precision_score([pair in true for pair in listed], ranking["score"])


def event(result, name):
    return next((event for event in result.audit if event["event"] == name), None)


def chain(labels, effect=-6, genes=30, seed=0):
    """a -> b -| c, where a sample's label names the genes that are moved in it."""
    rng = np.random.default_rng(seed)
    names = ["a", "b", "c", *(f"g{number}" for number in range(genes - 3))]
    matrix = pd.DataFrame(rng.normal(size=(genes, len(labels))), names).add_prefix("s")
    for gene, parent, sign in ("a", None, 0), ("b", "a", 1), ("c", "b", -1):
        matrix.loc[gene] += sign * matrix.loc[parent] if parent else 0
        matrix.loc[gene, [gene in label.split() for label in labels]] += effect
    return matrix, pd.DataFrame({"perturbed": labels}, matrix.columns)


def test_a_lag_is_used_where_it_predicts_and_doubles_the_precision():
    matrix, sheet, true = simulated(time_points=10)
    timed = infer(matrix, sheet, TIMES)
    assert event(timed, "lag")["window"] > 0
    assert precision(timed, true) > 2 * precision(infer(matrix, None), true)
    assert set(timed.edges["oriented_by"]) == {"none"}


def test_responses_that_outrun_the_sampling_get_no_lag():
    matrix, sheet, _ = simulated(time_points=10, time_step=10)
    timed = infer(matrix, sheet, TIMES)
    assert event(timed, "lag")["window"] == 0
    pd.testing.assert_frame_equal(timed.ranking, infer(matrix, None, "independent").ranking)


def test_the_unit_of_time_and_the_order_of_samples_do_not_matter():
    matrix, sheet, _ = simulated(time_points=10)
    hours = sheet.assign(time=[f"{60 * int(time)} min" for time in sheet["time"]])
    shuffled = matrix.sample(frac=1, axis=1, random_state=0)
    pd.testing.assert_frame_equal(
        infer(matrix, sheet, TIMES).edges, infer(shuffled, hours, TIMES).edges
    )


@pytest.mark.parametrize("engine", ["direct", "cid"])
@pytest.mark.parametrize(
    ("rule", "keys"), [("time", {"time_points": 15}), ("perturbation", {"perturbation": "both"})]
)
def test_arrows_point_the_right_way(engine, rule, keys):
    matrix, sheet, true = simulated(samples=150, **keys)
    settings = {"name": engine, "orient": "time" if rule == "time" else "roles"}
    edges = infer(matrix, sheet, TIMES if rule == "time" else PERTURBED, settings).edges
    own = edges[edges["oriented_by"] == rule]
    right, wrong = (len(pairs(own) & known) for known in (true, {pair[::-1] for pair in true}))
    assert own["directed"].all()
    assert right >= max(5, 9 * wrong)


@pytest.mark.parametrize("effect", [-6, 6])
def test_deletion_and_induction_give_the_same_signs_and_skip_no_intermediate(effect):
    result = infer(*chain(["a"] * 3 + ["b"] * 3 + [""] * 34, effect), PERTURBED)
    found = result.edges.set_index(["source", "target"])[["sign", "oriented_by"]]
    assert found.to_dict("index") == {
        ("a", "b"): {"sign": 1, "oriented_by": "perturbation"},
        ("b", "c"): {"sign": -1, "oriented_by": "perturbation"},
    }
    assert result.samples["perturbed"].value_counts().to_dict() == {"": 34, "a": 3, "b": 3}


def test_a_double_mutant_is_told_from_its_single():
    matrix, sheet = chain(["b"] * 4 + ["b g0"] * 4 + [""] * 32)
    matrix.loc["g0", sheet["perturbed"] == "b g0"] -= 6
    ranking = infer(matrix, sheet, PERTURBED).ranking.set_index(["source", "target"])["score"]
    assert ranking["b", "c"] > 20 * ranking["g0", "c"]


def test_a_mutant_is_compared_with_controls_of_its_own_treatment():
    matrix, sheet = chain(["", "b"] * 12, effect=-4)
    sheet["treatment"] = np.arange(24) // 4
    matrix += 5 * np.random.default_rng(1).normal(size=(30, 6))[:, sheet["treatment"]]
    design = PERTURBED | {"condition": ["treatment", "perturbed"]}
    ranking = infer(matrix, sheet, design, sources=["b", "g0", "g1"]).ranking
    assert ranking.iloc[0][["source", "target"]].tolist() == ["b", "c"]


@pytest.mark.parametrize("cell", ["B", "Δb", "b-12", "35S:b", "b, unknown", " b "])
@pytest.mark.parametrize("design", [PERTURBED, "auto"])
def test_a_gene_is_found_as_geneticists_write_it(cell, design):
    matrix, sheet = chain(["b"] * 4 + [""] * 26, effect=-12)
    sheet["perturbed"] = sheet["perturbed"].map({"b": cell, "": "WT"})
    assert event(infer(matrix, sheet, design), "perturbed")["genes"] == ["b"]


def test_a_column_of_markers_is_no_perturbation():
    assert not event(infer(*chain(["b"] * 4 + [""] * 26, effect=12)), "perturbed")


def test_a_column_that_names_no_gene_is_refused():
    matrix, sheet = chain(["x1"] * 4 + [""] * 26)
    with pytest.raises(UserError, match=r"design\.perturbed: perturbed names no gene.*x1"):
        infer(matrix, sheet, PERTURBED)


@pytest.mark.parametrize("replicates", [1, 3])
def test_knock_outs_of_unrelated_genes_seldom_give_a_network(replicates):
    networks, lines = 0, np.arange(15).repeat(replicates)
    for seed in range(12):
        rng = np.random.default_rng(seed)
        values = rng.standard_t(5, (40, 15))[:, lines] + 0.5 * rng.normal(size=(40, len(lines)))
        values[lines, np.arange(len(lines))] -= 8
        matrix = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s")
        sheet = pd.DataFrame({"perturbed": matrix.index[lines]}, matrix.columns)
        networks += len(infer(matrix, sheet, PERTURBED).edges) > 0
    assert networks <= 1


@pytest.mark.parametrize("shape", [(30, 30), (500, 40), (40, 500)])
def test_outliers_are_no_compendium(shape):
    values = np.random.default_rng(0).standard_t(4, shape)
    matrix = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s")
    assert not event(infer(matrix, None, engine="pairwise"), "perturbed")


def test_ggm_finds_a_regulator_that_leads_its_pathway():
    rng, times = np.random.default_rng(0), np.arange(60) % 12
    values = rng.normal(size=(46, 5, 12))
    values[40:] = values[0].cumsum(axis=1) + 0.5 * values[40:]
    matrix = pd.DataFrame(values.reshape(46, -1)).add_prefix("g", axis=0).add_prefix("s")
    sheet = pd.DataFrame({"time": times, "series": np.arange(60) // 12}, matrix.columns)
    roles = {"sources": matrix.index[:40], "targets": matrix.index[40:]}
    timed, plain = (
        infer(matrix, sheet, design, "ggm", **roles)
        .regulators.set_index("gene")
        .loc[["g0"]]
        .iloc[0]
        for design in (TIMES, "independent")
    )
    assert (timed["rank"], timed["lag"]) == (1, 8)
    assert timed["score"] > 2 * plain["score"]


def test_ggm_points_an_upper_edge_and_drops_a_child():
    matrix, sheet = chain(["a", "b"] * 20 + [""] * 160, effect=-1.5, genes=60)
    pathway = [f"g{number}" for number in range(8)]
    matrix.loc[pathway] += matrix.loc["b"]
    result = infer(matrix, sheet, PERTURBED, "ggm", sources=["a", "b", "c"], targets=pathway)
    upper = result.edges[result.edges["layer"] == 2]
    assert upper[["source", "directed", "oriented_by"]].to_numpy().tolist() == [
        ["a", True, "perturbation"]
    ]
    assert "downstream" in result.regulators["outcome"][result.regulators["gene"] == "c"].tolist()


@pytest.mark.parametrize("mutants", [12, 16])
@pytest.mark.parametrize("effect", [-15, 15])
def test_signs_hold_where_the_controls_are_no_majority(mutants, effect):
    matrix, sheet = chain(["b"] * mutants + [""] * (24 - mutants), effect, genes=300)
    edges = infer(matrix, sheet, PERTURBED, sources=["b", "g0", "g1"]).edges
    assert edges[["source", "target", "sign"]].to_numpy().tolist() == [["b", "c", -1]]


def test_a_mutant_whose_transcript_follows_the_treatment_has_lost_its_function():
    matrix, sheet = chain(["", "b"] * 12, effect=0)
    sheet["treatment"] = np.arange(24) // 4
    matrix.loc["b"] += 30 * (sheet["treatment"] > 3)
    matrix.loc["g1"] -= 8 * (sheet["perturbed"] == "b")
    design = PERTURBED | {"condition": ["treatment", "perturbed"]}
    expression = infer(matrix, sheet, design).study.expression
    assert Effects.of(expression).whole(*expression.rows(["b", "g1"])[:, None]) > 5


def test_a_knock_out_in_triplicate_is_found_without_a_design():
    assert event(infer(*chain(["b"] * 3 + ["WT"] * 3, effect=-15)), "perturbed")["genes"] == ["b"]


@pytest.mark.parametrize(
    ("mutant", "control"),
    [("g1-/-", "g1+/+"), ("G1 KO", "G1 WT"), ("shG1", "shCtrl"), ("G1ox", "Col-0")],
)
def test_constructs_are_read_and_an_intact_allele_is_a_control(mutant, control):
    matrix, sheet = chain(["g1"] * 4 + [""] * 26)
    sheet["perturbed"] = sheet["perturbed"].map({"g1": mutant, "": control})
    result = infer(matrix.rename(index={"g2": "CTRL"}), sheet, PERTURBED, "pairwise")
    assert result.samples["perturbed"].value_counts().to_dict() == {"": 26, "g1": 4}


def test_a_day_is_no_gene_with_that_number():
    matrix, sheet = chain(["b"] * 4 + [""] * 26, effect=-12)
    matrix = matrix.rename(index={"b": "2"})
    sheet["perturbed"] = sheet["perturbed"].map({"b": "2", "": "7"})
    assert not event(infer(matrix, sheet, engine="pairwise"), "perturbed")
    assert event(infer(matrix, sheet, PERTURBED, "pairwise"), "perturbed")["genes"] == ["2"]


def test_ggm_judges_a_leading_regulators_rivals_with_its_lag():
    rng, values = np.random.default_rng(0), np.random.default_rng(1).normal(size=(46, 5, 40))
    lagging = sum(np.roll(values[0], step, axis=1) for step in range(1, 8))
    values[40:] = lagging + 0.5 * rng.normal(size=(6, 5, 40))
    matrix = pd.DataFrame(values.reshape(46, -1)).add_prefix("g", axis=0).add_prefix("s")
    sheet = pd.DataFrame({"time": np.arange(200) % 40, "series": np.arange(200) // 40})
    roles = {"sources": matrix.index[:40], "targets": matrix.index[40:]}
    edges = infer(matrix, sheet.set_axis(matrix.columns), TIMES, "ggm", **roles).edges
    assert edges["source"].tolist() == ["g0"] * 6
    assert edges["rival_count"].max() < 10


def test_ggm_explains_a_link_that_points_up(tmp_path):
    matrix, sheet = chain(["g9"] * 40 + [""] * 160, genes=200)
    matrix.loc["g9", sheet["perturbed"] == "g9"] -= 3
    pathway = [f"g{number}" for number in range(8)]
    matrix.loc["g10"] += matrix.loc["g9"]
    matrix.loc[pathway] += 2 * matrix.loc["g10"]
    matrix.to_csv(tmp_path / "m.csv")
    sheet.to_csv(tmp_path / "s.csv", index_label="sample")
    (tmp_path / "r.yaml").write_text(
        "inputs: {expression: m.csv, samples: s.csv}\nengine: ggm\nreport: false\nfigures: false\n"
        f"roles: {{sources: [g9, g10], targets: {[*pathway, 'g9']}}}\ndesign: {PERTURBED}"
    )
    folder = grnflow.run(tmp_path / "r.yaml", output=tmp_path / "out", workers=1).folder
    assert "g10 is known to lie downstream" in " ".join(explain_result(folder, ["g10", "g9"]))


def test_series_that_are_numbered_within_each_condition_stay_apart():
    matrix, sheet, _ = simulated(time_points=10, samples=120, replicates=2)
    numbered = sheet.assign(series=np.arange(120) // 10 % 2)
    first, second = (
        infer(matrix, one, TIMES | {"condition": "condition"}).ranking for one in (sheet, numbered)
    )
    pd.testing.assert_frame_equal(first, second)


def test_a_sheet_of_one_column_as_pandas_writes_it(tmp_path):
    matrix, sheet = chain(["b"] * 4 + [""] * 26)
    matrix.to_csv(tmp_path / "m.csv")
    sheet.to_csv(tmp_path / "s.csv")
    (tmp_path / "r.yaml").write_text(
        "inputs: {expression: m.csv, samples: s.csv}\ndesign: {perturbed: perturbed}\n"
        "engine: direct\nreport: false\nfigures: false"
    )
    result = grnflow.run(tmp_path / "r.yaml", output=tmp_path / "out", quiet=True, workers=1)
    assert event(result, "perturbed")["genes"] == ["b"]
