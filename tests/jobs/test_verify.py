"""What `verify` catches and forgives, and what damaged folders give."""

import json
import shutil
from contextlib import suppress

import pandas as pd
import pytest

import grnflow
from grnflow.errors import UserError
from grnflow.jobs.explain import explain_result
from grnflow.jobs.verify import verify_result
from grnflow.outputs.manifest import read_manifest, write_manifest

RECIPE = """\
inputs: {simulate: {model: syntren, genes: 20, samples: 100}}
engine: {name: pairwise, measure: pearson}
export: [graphml, pyscenic, sif]
report: false
figures: false
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    recipe = tmp_path_factory.mktemp("verify") / "r.yaml"
    recipe.write_text(RECIPE)
    return grnflow.run(recipe, output=recipe.with_name("out"), quiet=True).folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "out")


def as_released(folder):
    """Leave the manifest as release 0.1.0 wrote it."""
    manifest = {"grnflow_result": 1, "files": read_manifest(folder).files}
    (folder / "manifest.json").write_text(json.dumps(manifest))


def resealed(folder):
    """Forge the checksums too."""
    maker = read_manifest(folder).made_by
    (folder / "manifest.json").unlink()
    write_manifest(folder, maker)


def table(stem, change):
    def edit(folder):
        path = folder / f"{stem}.tsv"
        change(pd.read_table(path)).to_csv(path, sep="\t", index=False)

    return edit


def text(name, change):
    return lambda folder: (folder / name).write_text(change((folder / name).read_text()))


def without(stem, column):
    """Delete a column and its entry in `columns.json`."""

    def edit(folder):
        table(stem, lambda rows: rows.drop(columns=column))(folder)
        columns = json.loads((folder / "columns.json").read_text())
        del columns[stem][column]
        (folder / "columns.json").write_text(json.dumps(columns))

    return edit


def scaled(column, factor, below=float("inf")):
    def change(rows):
        return rows.assign(
            **{column: rows[column].mask(rows[column] < below, lambda x: x * factor)}
        )

    return change


FORGERIES = {
    "lacks the columns q_value": without("edges", "q_value"),
    "lacks the columns score": without("ranking", "score"),
    "lacks the columns symbol": table("nodes", lambda rows: rows.drop(columns="symbol")),
    "lacks the columns summed": table("regulators", lambda rows: rows.drop(columns="summed_score")),
    "only the folder has the columns x": table("edges", lambda rows: rows.assign(x=1)),
    "columns are in another order": table("edges", lambda rows: rows.iloc[:, ::-1]),
    "1 row lost": table("edges", lambda rows: pd.concat([rows, rows[:1]])),
    "1 row new": table("edges", lambda rows: rows[1:]),
    "p_value differs": table("edges", scaled("p_value", 3, below=1e-9)),
    "q_value differs": table("edges", scaled("q_value", 0, below=1e-9)),
    "rows in another place": table("ranking", lambda rows: rows[::-1]),
    "differs in edges.auroc": text("evaluation.json", lambda t: t.replace('roc": 0.', 'roc": 1.')),
    "evaluation.json: differs": text("evaluation.json", lambda _: "{}"),
    "network.sif: the rerun": text("network.sif", lambda t: t + "G01\tactivates\tG02\n"),
    "adjacencies.csv: the rerun": text("adjacencies.csv", lambda t: t.replace(",0.9", ",0.8")),
    "network.graphml": lambda folder: (folder / "network.graphml").unlink(),
}


@pytest.mark.parametrize("seal", [as_released, resealed])
@pytest.mark.parametrize("finding", FORGERIES)
def test_the_rerun_catches_a_forgery(folder, seal, finding):
    FORGERIES[finding](folder)
    seal(folder)
    assert finding in " ".join(verify_result(folder).result)


def test_checksums_catch_what_a_rerun_cannot(folder):
    text("audit.jsonl", lambda lines: lines.partition("\n")[2])(folder)
    assert verify_result(folder).result == ["audit.jsonl has changed since the run."]


def test_another_processor_s_rounding_is_forgiven(folder):
    table("edges", scaled("p_value", 1.01, below=1e-9))(folder)
    table("ranking", scaled("score", 1.0001))(folder)
    table("ranking", lambda rows: rows.iloc[[1, 0, *range(2, len(rows))]])(folder)  # both ways
    scores = pd.read_csv(folder / "adjacencies.csv")
    scaled("importance", 1.0001)(scores).to_csv(folder / "adjacencies.csv", index=False)
    resealed(folder)
    assert verify_result(folder).result == []


@pytest.mark.parametrize(("seal", "is_reproduced"), [(as_released, True), (resealed, False)])
def test_only_an_older_folder_may_lack_what_was_added(folder, monkeypatch, seal, is_reproduced):
    analyse = grnflow.pipeline.analyse

    def later_release(*job):
        result = analyse(*job)
        for table in (result.network.edges, result.edges, result.nodes):
            table["novelty"] = 1
        result.tables["news"] = pd.DataFrame({"gene": ["G01"]})
        result.evaluation["edges"]["novelty"] = 1
        return result

    monkeypatch.setattr("grnflow.pipeline.analyse", later_release)
    seal(folder)
    verdict = verify_result(folder)
    assert verdict.reproduced == is_reproduced
    assert ("news.tsv is new since then." in verdict.versions) == is_reproduced


DAMAGE = [b"", b"\xff\x00", b"[1]\n", b"{}\n", b'{"edges": 1}', b"gene\tsource\nx\n", None]


@pytest.mark.parametrize(
    "name", ["edges.tsv", "genes.tsv", "audit.jsonl", "columns.json", "recipe.lock.yaml"]
)
def test_damage_is_never_a_traceback(folder, name):
    whole = (folder / name).read_bytes()
    for content in [whole[: len(whole) // 3], *DAMAGE]:
        (folder / name).unlink()
        if content is not None:
            (folder / name).write_bytes(content)
        with suppress(UserError):
            assert name in explain_result(folder, ["G01"])[-1]
        with suppress(UserError):
            assert not verify_result(folder).reproduced


@pytest.mark.parametrize("content", ["", "[]", '{"grnflow_result": 1, "files": [1]}'])
def test_a_damaged_manifest_is_named(folder, content):
    (folder / "manifest.json").write_text(content)
    with pytest.raises(UserError, match=r"manifest\.json is damaged"):
        verify_result(folder)
