"""What each released format's grnflow wrote still opens, runs and explains itself."""

import shutil
from pathlib import Path

import pytest

from grnflow.outputs.stored import open_result

STORED = sorted(Path(__file__).with_name("formats").iterdir())


@pytest.mark.parametrize("project", STORED, ids=lambda project: f"format {project.name}")
def test_a_stored_project_opens(project, command, tmp_path):
    stored = open_result(project / "result")
    assert {f"{stem}.tsv" for stem in stored.tables} == {
        file.name for file in (project / "result").glob("*.tsv")
    }
    network = stored.network
    assert list(network.genes[network.roles.sources]) == list(
        stored.tables["genes"].query("role == 'source'")["gene"]
    )
    assert len(network.ranked_pairs().best(1000)[2]) == len(stored.tables["ranking"])
    assert (
        "In the network" in command("explain", project / "result", "regulator0", "target0").stdout
    )
    for recipe in ("recipe.yaml", "result/recipe.lock.yaml"):
        assert command("run", project / recipe, "-o", "again").returncode == 0
        edges = open_result(tmp_path / "again").tables["edges"]
        assert set(edges["source"]) == set(stored.tables["edges"]["source"])


@pytest.mark.parametrize("project", STORED, ids=lambda project: f"format {project.name}")
def test_a_stored_project_is_verified_and_safely_rerun(project, command, tmp_path):
    result = shutil.copytree(project, tmp_path / "lab") / "result"
    verdict = command("verify", result).stdout
    assert "Inputs: the same" in verdict
    assert "only the rerun" not in verdict
    with (result / "edges.tsv").open("a") as edges:
        edges.write("my note")
    before = {file.name: file.read_bytes() for file in result.iterdir()}
    for other in (["simulate"], ["run", "lab/recipe.yaml", "--set", "name=other"]):
        assert command(*other, "-o", result).returncode == 2
    for _ in range(2):
        assert command("run", "lab/recipe.yaml").returncode == 0
    assert {file.name: file.read_bytes() for file in result.glob("earlier*/*")} == before
    assert command("verify", result).returncode == 0
