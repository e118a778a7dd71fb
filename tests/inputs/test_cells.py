"""Single cells, as scanpy's users keep them."""

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import grnflow
from grnflow.errors import UserError
from grnflow.inputs import from_memory, read_dataset

GENES = [f"Gene{number}" for number in range(60)]
COUNTS = np.random.default_rng(0).poisson(np.geomspace(0.3, 9, 60), (120, 60)).astype(np.float32)
PAIRWISE = {"engine": "pairwise"}


@pytest.fixture
def cells():
    """X is z-scored and has the variable genes only, as at the end of scanpy's tutorial."""
    obs = pd.DataFrame({"n_genes": np.arange(120)}, [f"cell{number}" for number in range(120)])
    data = anndata.AnnData(sparse.csr_matrix(COUNTS), obs, pd.DataFrame(index=GENES))
    data.raw = data
    data = data[:, :50].copy()
    data.var["highly_variable"] = np.arange(50) < 30
    data.layers["counts"] = data.X
    data.X = (COUNTS[:, :50] - COUNTS[:, :50].mean(axis=0)) / COUNTS[:, :50].std(axis=0)
    return data


def ranking_of(counts):
    return grnflow.infer(pd.DataFrame(counts.T, GENES[: counts.shape[1]]), PAIRWISE).ranking


def run(folder, file, **keys):
    recipe = {"inputs": {"expression": file}, "engine": "pairwise", **keys}
    (folder / "r.yaml").write_text(f"{recipe | {'report': False, 'figures': False}}")
    return grnflow.run(folder / "r.yaml", output=folder / "out", quiet=True, workers=1)


def test_a_z_scored_x_gives_way_to_the_counts(cells, tmp_path):
    with anndata.settings.override(allow_write_nullable_strings=True):
        cells.write_h5ad(tmp_path / "a.h5ad")
    backed = anndata.read_h5ad(tmp_path / "a.h5ad", backed="r")
    for result in (
        run(tmp_path, "a.h5ad"),
        *(grnflow.infer(data, PAIRWISE) for data in (cells, backed)),
    ):
        assert any("X is z-scored" in event.get("message", "") for event in result.audit)
        pd.testing.assert_frame_equal(result.ranking, ranking_of(COUNTS[:, :50]))
    assert grnflow.infer(cells, PAIRWISE, layer="X").study.expression.values.min() < 0


def test_raw_keeps_the_marks_of_var(cells):
    recipe = PAIRWISE | {"roles": {"targets": {"var": "highly_variable"}}}
    result = grnflow.infer(cells, recipe, layer="raw")
    assert set(result.ranking["source"]) == set(GENES)
    assert set(result.ranking["target"]) == set(GENES[:30])


@pytest.mark.parametrize(
    ("wanted", "kept"),
    [
        ("10..29", 20),
        ("10 to 29", 20),
        ([">= 10", "< 30"], 20),
        (["< 10", "> 99"], 30),
        ("> 9", 110),
    ],
)
def test_samples_are_chosen_by_a_range(cells, wanted, kept):
    result = grnflow.infer(cells, PAIRWISE | {"prepare": {"samples": {"n_genes": wanted}}})
    assert len(result.samples) == kept


@pytest.mark.parametrize(
    ("keys", "layer", "message"),
    [
        ({"export": ["sif"]}, None, "export: infer writes no files"),
        ({"report": True}, None, "report: infer writes no files"),
        ({}, "count", "Did you mean counts"),
        ({"prepare": {"genes": {"var": "highly"}}}, None, "highly_variable"),
        ({"prepare": {"samples": {"n_genes": "> 500"}}}, None, "no sample has n_genes '> 500'"),
    ],
)
def test_what_cannot_be_heeded_is_refused(cells, keys, layer, message):
    with pytest.raises(UserError, match=message):
        grnflow.infer(cells, PAIRWISE | keys, layer=layer)


def test_a_loom_file_gives_what_its_matrix_does(tmp_path):
    with h5py.File(tmp_path / "a.loom", "w") as store:
        store["matrix"], store["layers/spliced"] = COUNTS.T, COUNTS.T[::-1]
        store["row_attrs/Gene"] = np.array(GENES, "S")
        store["col_attrs/CellID"] = [f"β{number}" for number in range(120)]
        store["col_attrs/batch"], store["col_attrs/umap"] = np.arange(120) % 2, np.ones((120, 2))
    result = run(tmp_path, "a.loom")
    pd.testing.assert_frame_equal(result.ranking, ranking_of(COUNTS))
    assert result.study.sample_sheet.loc["β3"].to_dict() == {"batch": "1"}
    other = run(tmp_path, {"path": "a.loom", "layer": "spliced"})
    pd.testing.assert_frame_equal(other.ranking, ranking_of(COUNTS[:, ::-1]))
    (tmp_path / "a.loom").write_bytes(b"no loom")
    with pytest.raises(UserError, match="not a loom file"):
        run(tmp_path, "a.loom")


def test_a_loom_file_is_read_as_an_h5ad_file_is(cells, inputs):
    """With a z-scored matrix, marks as bytes, escaped names, and lying either way round."""
    genes = {"Gene": np.array(GENES[:50], "S"), "hv": np.uint8(np.arange(50) < 30)}
    names = {"CellID": np.array([b"\xe9", *(b"&#946;%d" % at for at in range(1, 120))])}
    roles = {"sources": GENES[:3]}
    for rows, columns, turn in (genes, names, np.transpose), (names, genes, np.asarray):
        with h5py.File(inputs.folder / "a.loom", "w") as store:
            counts = turn(COUNTS[:, :50])
            store["matrix"] = turn(cells.X) if rows is genes else counts
            store["layers/counts"] = counts
            for group, table in ("row_attrs", rows), ("col_attrs", columns):
                labels, *marks = table
                store[f"{group}/{'Gene' if table is rows else 'CellID'}"] = table[labels]
                store.update({f"{group}/{name}": table[name] for name in marks})
        data = read_dataset(
            inputs.recipe(inputs={"expression": "a.loom"}, roles=roles), inputs.audit
        )
        np.testing.assert_array_equal(data.values.toarray(), COUNTS[:, :50].T)
        assert (data.gene_sets["hv"], data.samples[1]) == (GENES[:30], "β1")


@pytest.mark.parametrize(
    ("names", "best"),
    [
        (["logcounts", "raw_counts"], "raw_counts"),
        (["ambient_counts", "counts"], "counts"),
        (["zcounts", "raw"], "raw"),
    ],
)
def test_the_same_counts_are_chosen_on_disk_and_in_memory(cells, inputs, names, best):
    layers = {name: COUNTS[:, :50] if name == best else COUNTS[:, 10:] for name in names}
    cells.layers = layers | ({"zcounts": cells.X} if "zcounts" in names else {})
    with anndata.settings.override(allow_write_nullable_strings=True):
        cells.write_h5ad(inputs.folder / "a.h5ad")
    recipe = inputs.recipe(inputs={"expression": "a.h5ad"})
    for data in read_dataset(recipe, inputs.audit), from_memory(cells, recipe, inputs.audit):
        np.testing.assert_array_equal(data.values, COUNTS[:, :50].T)


def test_rare_genes_that_meet_by_chance_do_not_lead_and_make_no_replicates():
    rng = np.random.default_rng(0)
    levels = rng.normal(size=(400, 300))
    levels[1:11] = levels[0]
    means = np.where(np.arange(400) < 100, 1, 0.01)[:, None] * np.exp(levels)
    frame = pd.DataFrame(rng.poisson(means)).add_prefix("g", axis=0)
    result = grnflow.infer(frame, {"engine": "direct"})
    top, seen = result.best_pairs(50), frame > 0
    met = [(seen.loc[a] & seen.loc[b]).sum() for a, b in zip(top.source, top.target, strict=True)]
    assert min(met) > 3
    assert not result.samples["condition"].any()


def test_a_cell_of_nothing_but_haemoglobin_is_not_blown_up():
    counts = np.random.default_rng(0).poisson(0.5, (300, 100))
    counts[:, 0] = np.arange(300) < 4
    counts[0, 0] = 150
    result = grnflow.infer(pd.DataFrame(counts).add_prefix("g", axis=0), PAIRWISE)
    assert result.study.measured(["g1", "g2", "g3"]).max() < 3
