"""What each released format's grnflow wrote still opens, runs and explains itself."""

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
