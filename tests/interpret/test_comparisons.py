from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from grnflow import UserError
from grnflow.interpret.groups import find_units
from grnflow.interpret.rewiring import edge_strengths
from grnflow.interpret.units import Units
from grnflow.outputs.summary import findings
from tests.groups import Grouped, found
from tests.regulons import said


def units_of(result):
    return find_units(result.study, result.recipe)


def test_a_shifted_regulator_and_rewired_edges_are_found():
    study = Grouped.drawn(units=120, size=1, shift=2)
    planted = study.rewire(np.random.default_rng(1), 4) - {("tf0", "other0")}
    table = study.infer(compare="arm").comparison
    assert found(table, "activity") == {"tf0"}
    assert planted <= found(table, "edge") <= planted | {("tf0", "other0")}
    first = table.iloc[0]
    assert (first["source"], first["group"], first["reference"]) == ("tf0", "b", "control")
    assert first["effect"] == first["in_b"] - first["in_control"] > 0


def test_each_donor_has_a_correlation_of_its_own():
    study = Grouped.drawn(size=100, spread=0.3)
    planted = study.rewire(np.random.default_rng(1), 3)
    table = study.infer(compare="arm", design={"condition": "unit"}).comparison
    assert found(table, "edge") == planted


def test_rare_genes_that_agree_among_donors_do_not_differ():
    """Two genes that are never seen together have a slight correlation that hardly varies."""
    cell, donor = np.arange(800) % 100, np.arange(800) // 100
    seen = 1 + donor % 2
    values = np.array([cell < seen, cell >= 100 - seen], dtype=float)
    groups, none = np.arange(8) % 2, np.empty((0, 800))
    units = Units(["a", "b"], np.arange(800), donor, groups, 0 * groups, none)
    pairs = pd.DataFrame({"source": [0], "target": [1], "confirmed": True})
    assert edge_strengths(units, values, pairs, np.random.default_rng(0))[2] > 0.5


def test_many_units_are_bundled(monkeypatch):
    monkeypatch.setattr("grnflow.interpret.rewiring.MOST_UNITS", 30)
    study = Grouped.drawn(units=200, size=1)
    planted = study.rewire(np.random.default_rng(1), 3)
    assert found(study.infer(compare="arm").comparison, "edge") == planted


def test_without_regulons_the_tables_are_empty(tmp_path):
    (file := tmp_path / "sets.gmt").write_text("set\tna\tother1\tother2\tother3\tother4\n")
    roles = {"sources": ["tf0", "tf1"], "targets": {"gene_set": "set"}}
    result = Grouped.drawn().infer("ggm", compare="arm", gene_sets=file, roles=roles)
    assert result.regulons.empty
    assert result.activities.shape == (0, 24)
    assert "q_value" in result.comparison[:0]
    assert "q_value" in result.enrichment[:0]
    assert "nothing could be compared" in " ".join(findings(result))


def test_conditions_and_not_their_replicates_are_the_units():
    studies = [Grouped.drawn(seed, size=6, spread=2) for seed in range(8)]

    def reporting(**keys):
        tables = (study.infer(compare="arm", **keys).comparison for study in studies)
        return sum((table["q_value"] <= 0.05).any() for table in tables)

    assert reporting() <= 1
    assert reporting(design="independent") >= 7


def test_replicates_are_the_units_of_two_conditions():
    result = Grouped.drawn(units=2, size=4, spread=0, shift=12).infer(compare="arm")
    assert "control (4 samples), b (4 samples)" in said(result)
    assert found(result.comparison, "activity") == {"tf0"}


def test_a_two_by_two_experiment_is_judged_by_its_replicates():
    study = Grouped.drawn(units=4, size=3)
    study.sheet["genotype"] = np.repeat(["wt", "mutant"], 6)
    units = units_of(study.infer(compare="arm", design={"condition": ["genotype", "arm"]}))
    assert (len(units.groups), units.freedom) == (12, 9)


@pytest.mark.parametrize(("units", "freedom"), [(12, 9), (4, 1)])
def test_a_two_by_two_experiment_in_time_is_judged_by_its_courses(units, freedom):
    study = Grouped.drawn(units=units, size=6)
    study.sheet["genotype"] = np.repeat(["wt", "mutant"], 3 * units)
    study.sheet["hours"] = np.tile(np.arange(6), units)
    design = {"condition": ["genotype", "arm"], "time": "hours", "series": "unit"}
    chosen = units_of(study.infer(compare="arm", design=design))
    assert (len(chosen.groups), chosen.freedom) == (units, freedom)


@pytest.mark.parametrize(
    "design",
    [
        {"condition": "arm"},
        {"condition": "arm", "series": "unit"},
        {"condition": "arm", "time": "step"},
        {"condition": ["unit", "half"]},
    ],
)
def test_a_mouse_that_was_read_several_times_counts_once(design):
    study = Grouped.drawn(units=6, size=4)
    study.sheet["step"], study.sheet["half"] = np.tile(np.arange(4), 6), list("xxyy") * 6
    assert list(units_of(study.infer(compare="arm", design=design)).sizes) == [4] * 6


def test_the_libraries_of_one_mouse_count_once():
    study = Grouped.drawn(units=4, size=40, spread=0.3)
    study.frame[:] = np.random.default_rng(0).poisson(0.3 * np.exp(0.7 * study.frame))
    study.sheet = study.sheet.rename(columns={"unit": "mouse"}).assign(library=np.arange(160) // 20)
    assert len(units_of(study.infer(compare="arm")).groups) == 4


def test_donors_stay_paired_across_early_and_late_times():
    study = Grouped.drawn(units=6, size=4)
    study.sheet = study.sheet.rename(columns={"unit": "donor"})
    study.sheet["day"], study.sheet["arm"] = np.tile(np.arange(4), 6), list("aabb") * 6
    result = study.infer(compare="arm", design={"condition": "donor", "time": "day"})
    assert "a (6 donors), b (6 donors), matched" in said(result)


@pytest.mark.parametrize("are_counts", [False, True])
def test_one_donor_a_group_gives_effects_and_no_p_values(are_counts):
    study = Grouped.drawn(units=2, size=80, spread=0.3, shift=2)
    if are_counts:  # cells show themselves, and their types are no replicates
        study.frame[:] = np.random.default_rng(0).poisson(0.3 * np.exp(0.7 * study.frame))
        study.sheet["unit"] = np.tile(list("ABCD"), 40)
    else:
        study.sheet = study.sheet.rename(columns={"unit": "Donor ID"})
    result = study.infer(compare="arm")
    assert result.comparison[["p_value", "q_value"]].isna().all(axis=None)
    assert result.comparison["source"][0] == "tf0"
    assert "effects but no p-values" in said(result)


def test_one_time_course_a_group_gives_no_p_values():
    study = Grouped.drawn(units=2, size=12)
    study.sheet["hours"] = np.tile(np.arange(12), 2)
    result = study.infer(compare="arm", design={"series": "unit", "time": "hours"})
    assert result.comparison["p_value"].isna().all()


def test_a_regulon_learnt_from_the_difference_is_no_evidence_of_one():
    study = Grouped.drawn(units=12, size=1, regulators=30, others=600)
    study.frame.iloc[-500:] += np.tile([-3, 3], 6) * np.tile([[-1], [1]], (250, 1))
    result = study.infer(compare="arm", design="independent")
    units = units_of(result)
    alone = units.p_values(units.means(result.interpretation.activities.to_numpy()))
    assert (alone < 1e-3).sum() >= 3
    assert not found(result.comparison, "activity")


def test_the_tests_are_students_and_fishers():
    study, rng = Grouped.drawn(units=12, size=1), np.random.default_rng(0)
    values = rng.normal(size=(4, 12))
    study.sheet["three"], study.sheet["donor"] = list("xyz") * 4, np.arange(12) // 2
    result = study.infer(compare="arm")
    in_order = values[:, [int(name[1:]) for name in result.study.expression.samples]]

    def p_values(**keys):
        units = find_units(result.study, result.recipe.model_copy(update=keys))
        return units.p_values(units.means(in_order))

    pair, three = (values[:, ::2], values[:, 1::2]), [values[:, at::3] for at in range(3)]
    assert p_values() == pytest.approx(stats.ttest_rel(*pair, axis=1).pvalue)
    assert p_values(design="independent") == pytest.approx(stats.ttest_ind(*pair, axis=1).pvalue)
    expected = stats.f_oneway(*three, axis=1).pvalue
    assert p_values(design="independent", compare="three") == pytest.approx(expected)


def test_three_groups_and_samples_in_none():
    study = Grouped.drawn(units=40, size=1)
    study.sheet["arm"] = ["x", "y", "z", ""] * 10
    study.frame.loc[study.frame.index.str.match("tf0|t0_[2-9]"), study.sheet["arm"] == "z"] += 4
    result = study.infer(compare="arm", design="independent")
    assert list(result.comparison.loc[0, ["source", "group"]]) == ["tf0", "z"]
    assert "in no group: 10 samples" in said(result)


def test_the_order_of_genes_and_samples_does_not_matter():
    study = Grouped.drawn(units=30, size=1)
    turned = replace(study, frame=study.frame.iloc[::-1, ::-1])
    assert study.infer(compare="arm").comparison.equals(turned.infer(compare="arm").comparison)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"compare": "arms"}, "Did you mean arm"),
        ({"compare": "one"}, "has 1 value in 24 samples"),
        ({"compare": "age"}, "has 24 values in 24 samples"),
        ({"compare": "arm", "prepare": {"batch": "unit"}}, "differ just as the batches do"),
    ],
)
def test_what_cannot_be_compared_is_refused(keys, message):
    study = Grouped.drawn()
    study.sheet["one"], study.sheet["age"] = "x", range(24)
    with pytest.raises(UserError, match=message):
        study.infer(**keys)
