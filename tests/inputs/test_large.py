"""A large matrix is spooled to disk, and gives what its twin in memory gives."""

import gzip
import io
import tracemalloc

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

from grnflow.core.audit import Audit
from grnflow.core.spool import Spooled
from grnflow.errors import UserError
from grnflow.inputs import from_memory, read_dataset
from grnflow.prepare.scale import choose_scaling
from grnflow.prepare.tidy import select

GENES = [f"Gene{number}" for number in range(80)]
CELLS = [f"cell{number}" for number in range(150)]
MEANS = np.geomspace(0.5, 2, 150)[:, None] * np.geomspace(0.01, 3, 80)
COUNTS = np.random.default_rng(0).poisson(MEANS).astype(np.float32)
LOGS = np.log1p(1e4 * COUNTS / COUNTS.sum(axis=1, keepdims=True))
LAYOUTS = [sparse.csr_matrix, sparse.csc_matrix, np.array]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr("grnflow.core.spool.HELD_BYTES", 2000)
    monkeypatch.setattr("grnflow.core.joining.SLAB_VALUES", 900)
    monkeypatch.setattr("grnflow.core.pieces._PIECE_VALUES", 700)
    for module in ("spool", "joining", "pooling"):
        monkeypatch.setattr(f"grnflow.core.{module}.PIECE_VALUES", 500)


def annotated(values, genes=GENES, cells=CELLS):
    obs = pd.DataFrame({"number": np.arange(len(cells))}, cells)
    return anndata.AnnData(values, obs, pd.DataFrame(index=genes))


def write(data, path, **options):
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad(path, **options)
    return path.name


def read(inputs, files, **keys):
    recipe = inputs.recipe(inputs={"expression": files}, **keys)
    return read_dataset(recipe, Audit())


def scaled(dataset, settings):
    audit = Audit()
    view = select(dataset, settings, audit)
    view, scaling = choose_scaling(view, dataset.sample_sheet, settings, 0, audit)
    return view, scaling.factors, [event["message"] for event in audit.events]


def assert_twins(dataset, twin, inputs, **settings):
    settings = inputs.recipe(prepare=settings).prepare
    assert isinstance(dataset.values, Spooled)
    view, factors, said = scaled(dataset, settings)
    expected = scaled(from_memory(twin, inputs.recipe(), Audit()), settings)
    np.testing.assert_array_equal(view.sparse().toarray(), expected[0].dense())
    np.testing.assert_allclose(factors, expected[1], rtol=1e-6)
    assert said == expected[2]
    return " ".join(said)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_log_normalised_cells_in_a_packed_or_backed_file(inputs, tmp_path, layout):
    name = write(annotated(layout(LOGS)), tmp_path / "a.h5ad", compression="gzip")
    backed = anndata.read_h5ad(tmp_path / name, backed="r")
    datasets = read(inputs, name), from_memory(backed, inputs.recipe(), Audit())
    backed.file.close()
    for dataset in datasets:
        said = assert_twins(dataset, annotated(LOGS), inputs, samples={"number": ">= 20"})
        assert "The counts were restored" in said


@pytest.mark.filterwarnings("ignore:Variable names are not unique")
@pytest.mark.parametrize("layout", LAYOUTS[:2])
@pytest.mark.parametrize("rule", ["sum", "mean", "brightest"])
def test_repeated_ids_and_strays(inputs, tmp_path, layout, rule):
    counts, genes = COUNTS.copy(), [*GENES[:-2], *GENES[60:62]]
    counts[3, 60] = -1
    name = write(annotated(layout(counts), genes), tmp_path / "a.h5ad")
    said = assert_twins(read(inputs, name), annotated(counts, genes), inputs, repeated_ids=rule)
    assert "1 stray value" in said
    assert "2 ids with more than one row" in said


@pytest.mark.parametrize("first", LAYOUTS[:2])
@pytest.mark.parametrize("second", LAYOUTS[:2])
def test_pooled_files(inputs, tmp_path, first, second):
    whole, halves = annotated(COUNTS.copy()), annotated(COUNTS + 0.5 * (COUNTS > 1))
    whole.X[100:, 50:] = halves.X[100:, 50:]
    for parts in ((whole[:100], whole[100:, ::-1]), (whole[:, :50], whole[::-1, 50:])):
        parts = [part.copy() for part in parts]
        parts[0].X, parts[1].X = first(parts[0].X.astype(np.int16)), second(parts[1].X)
        dataset = read(inputs, [write(p, tmp_path / f"{at}.h5ad") for at, p in enumerate(parts)])
        assert isinstance(dataset.values, Spooled)
        np.testing.assert_array_equal(dataset.values.toarray(), whole.X.T)


def test_a_10x_folder(inputs):
    mmwrite(text := io.BytesIO(), sparse.coo_array(COUNTS.astype(int)).T, comment="Cell Ranger")
    inputs.write("cells/matrix.mtx.gz", gzip.compress(text.getvalue()))
    inputs.write("cells/features.tsv", "".join(f"{gene}\t{gene}\n" for gene in GENES))
    inputs.write("cells/barcodes.tsv", "\n".join(CELLS))
    assert_twins(read(inputs, "cells"), annotated(COUNTS), inputs)
    for cut in (-2, -500):
        inputs.write("cells/matrix.mtx.gz", gzip.compress(text.getvalue()[:cut]))
        with pytest.raises(UserError, match="truncated"):
            read(inputs, "cells")


def test_neither_the_memory_nor_its_budget_holds_the_matrix(inputs, tmp_path, monkeypatch):
    monkeypatch.setattr("grnflow.inputs.budget._ALWAYS_AFFORDABLE", 0)
    monkeypatch.setattr("grnflow.prepare.normalised._TRIED_SAMPLES", 5)
    for name in ("spool.PIECE_VALUES", "pieces._PIECE_VALUES"):
        monkeypatch.setattr(f"grnflow.core.{name}", 20_000)
    values = sparse.csr_matrix(np.tile(LOGS, (10, 40)))
    labels = [f"Gene{at}" for at in range(3200)], [f"cell{at}" for at in range(1500)]
    name = write(annotated(values, *labels), tmp_path / "a.h5ad")
    read(inputs, name)  # the imports
    tracemalloc.start()
    scaled(read(inputs, name, compute={"memory": "2MB"}), inputs.recipe().prepare)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.data.nbytes / 2


@pytest.mark.parametrize(("part", "value"), [("indices", 80), ("indices", -1), ("indptr", 10**6)])
def test_indices_beyond_the_shape_are_refused(inputs, tmp_path, part, value):
    name = write(annotated(sparse.csr_matrix(COUNTS)), tmp_path / "a.h5ad")
    with h5py.File(tmp_path / name, "r+") as store:
        store["X"][part][-1] = value
    with pytest.raises(UserError, match=r"a\.h5ad is damaged"):
        read(inputs, name)


def test_a_cache_that_is_closed_or_too_small(inputs, tmp_path, monkeypatch):
    name = write(annotated(sparse.csr_matrix(COUNTS)), tmp_path / "a.h5ad")
    monkeypatch.setenv("GRNFLOW_CACHE", str(tmp_path / name))
    np.testing.assert_array_equal(read(inputs, name).values.toarray(), COUNTS.T)
    monkeypatch.setattr("grnflow.inputs.budget._ALWAYS_AFFORDABLE", 0)
    monkeypatch.setattr("shutil.disk_usage", lambda _: type("Usage", (), {"free": 100}))
    with pytest.raises(UserError, match=r"lacks the room.*GRNFLOW_CACHE"):
        read(inputs, name)
