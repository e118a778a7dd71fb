"""The design is found, whether or not a sheet gives it, and only where there is one."""

import numpy as np
import pandas as pd
import pytest

import grnflow
from benchmarks.designs import DEPTHS, DESIGNS, frames, groups
from grnflow.errors import UserError
from grnflow.prepare.design import nuisance
from grnflow.prepare.design.times import read_times
from grnflow.simulate.syntren import Syntren


def run(matrix, sheet=None, **recipe):
    roles = {"sources": list(matrix.index[:10])}
    return grnflow.infer(matrix, {"engine": "pairwise", "roles": roles} | recipe, samples=sheet)


def design(*data, **recipe):
    return run(*data, **recipe).study.expression.design


def drawn(name, genes=200, seed=0):
    return frames(*(DESIGNS | DEPTHS)[name](np.random.default_rng(seed), genes))


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        ("8 x 3", "8 conditions x 3 replicates (from the column condition)"),
        ("unequal", "11 conditions x 1 to 12 replicates (from the column condition)"),
        ("smooth x 3", "16 time points x 3 replicates (from the column hours)"),
        ("autocorrelated", "48 time points (from the column hours)"),
        ("8 donors", "8 conditions x 30 replicates (from the column donor)"),
    ],
)
def test_the_sheet_gives_the_design(name, summary):
    assert design(*drawn(name, 20)).summary == summary


def test_the_values_give_the_replicates():
    matrix, sheet = drawn("8 x 3")
    result = run(matrix)
    assert "8 conditions x 3 replicates (from the values)" in str(result.audit)
    found = result.samples.set_index("sample")["condition"]
    assert (pd.crosstab(found, sheet["condition"]).max() == 3).all()


def test_titles_as_in_geo_give_the_conditions():
    matrix, sheet = drawn("8 x 3", 20)
    titles = sheet["condition"] + "_root, biological rep" + sheet["replicate"].astype(str)
    assert design(matrix, titles.to_frame("title")).conditions == 8


def test_names_and_columns_that_the_values_do_not_bear_out_count_for_nothing():
    values = np.random.default_rng(0).normal(size=(200, 24))
    matrix, sheet = frames(values, drawn("8 x 3")[1].to_dict("list"))
    names = [f"{condition}_rep{number}" for condition, number in sheet.to_numpy()]
    assert design(matrix.set_axis(names, axis=1), sheet.set_axis(names)).strata is None
    assert design(matrix, sheet, design={"condition": "condition"}).conditions == 8


def test_the_order_of_the_samples_changes_nothing():
    matrix, sheet = drawn("smooth x 3")
    mixed = matrix.sample(frac=1, axis=1, random_state=0)
    pd.testing.assert_frame_equal(run(mixed, sheet).leads, run(matrix, sheet).leads)


@pytest.mark.parametrize("signs", [[1], [1, -1]])
def test_a_hub_is_neither_a_batch_nor_depth(signs):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 60))
    values[10:] += rng.choice(signs, (190, 1)) * values[0]
    result = run(frames(values, {})[0])
    assert result.study.expression.design.strata is None
    assert (result.edges["source"] == "g0").sum() > 170


def test_a_simulated_network_seldom_looks_like_a_design():
    """About one in 200 does, where a rare state of a master regulator recurs."""
    sets = [Syntren(genes=200, samples=60).simulate(np.random.default_rng(s)) for s in range(10)]
    assert sum(design(frames(data.values, {})[0]).strata is not None for data in sets) <= 1


def test_simulated_replicates_and_batches_are_found():
    model = Syntren(genes=200, samples=36, replicates=3, batches=3)
    data = model.simulate(np.random.default_rng(0))
    found = design(*frames(data.values, data.sample_sheet.to_dict("list")))
    assert found.summary.startswith("12 conditions x 3 replicates")
    assert "the column batch" in found.summary


def test_depth_is_taken_out_of_the_values():
    matrix, _ = drawn("log counts")
    for choice, is_linked in ("auto", False), ("independent", True):
        values = run(matrix, design=choice).study.expression.values
        assert (np.median(np.corrcoef(values)) > 0.1) == is_linked


def test_batches_cost_their_degrees_of_freedom():
    matrix, sheet = frames(np.random.default_rng(0).normal(size=(20, 30)), {})
    sheet = sheet.assign(pair=np.arange(30) // 2, side=np.arange(30) % 2)
    found = design(matrix, sheet, prepare={"batch": ["pair", "side"]})
    assert found.strata.dimensions.sum() == pytest.approx(29 - 14 - 1, abs=1)


def test_batches_keep_zeros_and_the_shape_of_a_link():
    rng = np.random.default_rng(0)
    batch = np.arange(600) % 3
    means = 0.5 * rng.lognormal(0, 1, (40, 3))[:, batch]
    means[[0, 20]] *= 6 * rng.gamma(1, 1, 600)
    matrix, sheet = frames(np.log1p(rng.poisson(means)), {"batch": batch})
    result = run(matrix, sheet, prepare={"batch": "batch", "low_counts": "keep"})
    expression = result.study.expression
    zeros = matrix.loc[expression.genes, expression.samples] == 0
    np.testing.assert_array_equal(expression.values == 0, zeros)
    assert result.edges[["source", "target", "sign"]].to_numpy().tolist() == [["g0", "g20", 1]]


def test_pooled_files_are_batches(tmp_path):
    values, _ = groups(np.random.default_rng(0), 20, [30, 30])
    matrix, files = frames(values, {})[0], [tmp_path / "a.tsv", tmp_path / "b.tsv"]
    matrix.iloc[:, :30].to_csv(files[0], sep="\t")
    matrix.iloc[:, 30:].to_csv(files[1], sep="\t")
    (tmp_path / "r.yaml").write_text("inputs: {expression: [a.tsv, b.tsv]}\nengine: pairwise")
    assert grnflow.run(tmp_path / "r.yaml", output=tmp_path / "out").edges.empty
    assert pd.read_table(tmp_path / "out/samples.tsv")["batch"].value_counts().tolist() == [30, 30]


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ({"design": {"condition": "conditon"}}, "design.condition.*conditon"),
        ({"design": {"time": "stage"}}, "design.time: in the column stage, 'early' is not"),
        ({"prepare": {"batch": "own"}}, "24 values in 24 samples"),
    ],
)
def test_faulty_columns_are_named(recipe, cause):
    matrix, sheet = drawn("8 x 3", 20)
    with pytest.raises(UserError, match=cause):
        run(matrix, sheet.assign(own=range(24), stage="early"), **recipe)


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "30 min", "1,5h", "2 d", "2 wks", "1 month"],
        ["day-1", "day-2", "day-10"],
        ["-2", "0", "1.5"],
        ["ZT0", "ZT4", "ZT12"],
    ],
)
def test_times_are_put_in_order(cells):
    assert (np.diff(read_times(np.array(cells, object))) > 0).all()


@pytest.mark.parametrize("cells", [["E9.5", "P0"], ["2", "30 min"]])
def test_times_in_unlike_units_are_not_guessed_at(cells):
    assert read_times(np.array(cells, object)) is None


def test_many_series_with_gaps_keep_the_contrasts_orthonormal():
    rng = np.random.default_rng(0)
    kept = rng.random(150) > 0.15
    values = rng.normal(size=(200, 10, 15)).cumsum(axis=2).reshape(200, -1)[:, kept]
    sheet = {"plant": np.arange(150)[kept] // 15, "time": np.arange(150)[kept] % 15}
    rows = design(
        *frames(values, sheet), design={"time": "time", "series": "plant"}
    ).strata.contrasts
    np.testing.assert_allclose(rows @ rows.T, np.eye(len(rows)), atol=1e-10)


def test_removing_a_batch_keeps_zeros_and_raises_no_value_above_the_highest():
    values = np.array([[4.0, 5, 0, 4, 0, 0, 0, 3]])
    basis = nuisance.span([np.arange(8) // 4], values[:0])
    left = nuisance.remove_batches(values.copy(), basis)
    np.testing.assert_array_equal(left == 0, values == 0)
    assert left[0, 0] < 4 < left[0, -1] <= 5
