"""Regulons, activities, gene sets and comparisons, from files to a folder."""

import subprocess
import sys

import anndata
import pandas as pd
import pytest

import grnflow
from grnflow.jobs.verify import verify_result
from grnflow.outputs.manifest import read_manifest, write_manifest
from tests.groups import Grouped
from tests.outputs.made import data_of

RECIPE = """\
inputs: {expression: matrix.tsv, samples: sheet.tsv}
roles: {sources: [tf0, tf1, tf2]}
engine: {name: pairwise}
"""


@pytest.fixture
def recipe(tmp_path):
    study = Grouped.drawn(units=30, size=1, shift=3)
    study.frame.rename(columns={"s0": "=1+1"}).to_csv(tmp_path / "matrix.tsv", sep="\t")
    study.sheet.rename(index={"s0": "=1+1"}).to_csv(tmp_path / "sheet.tsv", sep="\t")
    (tmp_path / "sets.gmt").write_text("wood\t=sum()\t" + "\t".join(f"t1_{n}" for n in range(9)))
    (tmp_path / "r.yaml").write_text(RECIPE + "gene_sets: sets.gmt\ncompare: arm\n")
    return tmp_path / "r.yaml"


def test_a_run_writes_and_reports_them(recipe, command):
    printed = " ".join(command("run", recipe, "-o", "out").stdout.split())
    assert "enriched in 1 regulon: tf1 in =sum()" in printed
    assert "the activity differs for 1 regulator (tf0)" in printed
    folder = recipe.with_name("out")
    assert (folder / "activities.tsv").read_text().startswith("gene\t'=1+1\ts1\t")
    assert "tf1\twood\t'=sum()\t9\t" in (folder / "enrichment.tsv").read_text()
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert {"regulons", "enrichment", "comparison"} <= data_of(page)["tables"].keys()
    for figure in "activities", "samples":
        assert f'data-name="{figure}"' in page


def test_verify_covers_them(recipe):
    plain = ["report=false", "figures=false"]
    folder = grnflow.run(recipe, output=recipe.with_name("out"), overrides=plain, quiet=True).folder
    assert verify_result(folder).reproduced
    numbers = {"regulons": "weight", "activities": "s5", "enrichment": "fold"}
    numbers |= {"comparison": "effect", "components": "pc1"}
    for stem, column in numbers.items():
        table = pd.read_table(path := folder / f"{stem}.tsv")
        table.loc[0, column] += 0.1
        table.to_csv(path, sep="\t", index=False)
    maker = read_manifest(folder).made_by
    (folder / "manifest.json").unlink()
    write_manifest(folder, maker)
    recipe.with_name("sets.gmt").write_text(recipe.with_name("sets.gmt").read_text() + "\n")
    verdict = verify_result(folder)
    assert sorted(line.partition(".tsv")[0] for line in verdict.result) == sorted(numbers)
    assert "sets.gmt has changed" in verdict.inputs[0]


def test_the_activities_of_an_h5ad_file_load_into_obsm(tmp_path):
    data = anndata.AnnData(Grouped.drawn().frame.T)
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad(tmp_path / "cells.h5ad")
    text = RECIPE.replace("matrix.tsv, samples: sheet.tsv", "cells.h5ad")
    (tmp_path / "r.yaml").write_text(text + "report: false\nfigures: false\n")
    result = grnflow.run(tmp_path / "r.yaml", output=tmp_path / "out", quiet=True)
    data.obsm["activities"] = pd.read_table(tmp_path / "out/activities.tsv", index_col=0)
    assert data.obsm["activities"].to_numpy() == pytest.approx(
        result.activities.to_numpy(), abs=1e-3
    )


def test_a_plain_run_imports_no_slow_statistics(recipe):
    recipe.write_text(RECIPE)
    code = "import grnflow, sys; grnflow.run('r.yaml', quiet=True); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=recipe.parent)
    assert not {"scipy.stats", "statsmodels"} & set(loaded.split())
