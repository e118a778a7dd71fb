"""A job replaces only what the same recipe made."""

import shutil

import pytest

RECIPE = "inputs: {simulate: six-node}\nengine: pairwise\nreport: false\nfigures: false\n"


@pytest.fixture
def result(command, tmp_path):
    for folder in ("mine", "theirs"):
        (tmp_path / folder).mkdir()
    (tmp_path / "mine/r.yaml").write_text(RECIPE)
    assert command("run", "mine/r.yaml").returncode == 0
    return tmp_path / "results/r"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "arguments",
    [
        "run theirs/r.yaml",
        "check theirs/r.yaml",
        "run theirs/gift.yaml",
        "simulate -o results/r",
        "simulate mine/r.yaml -o results/r",
        "evaluate theirs/edges.tsv theirs/edges.tsv -o results/r",
        "bench theirs/bench.yaml -o results/r",
    ],
)
def test_another_job_is_refused(result, command, tmp_path, arguments):
    theirs = {
        "r.yaml": RECIPE + "seed: 1",
        "gift.yaml": RECIPE + "output: ../results/r",
        "edges.tsv": "A\tB\nB\tC\n",
        "bench.yaml": "datasets: [{name: six, inputs: {simulate: six-node}}]\nengines: [clr]",
    }
    for name, text in theirs.items():
        (tmp_path / "theirs" / name).write_text(text)
    before = snapshot(tmp_path)
    refused = command(*arguments.split())
    assert refused.returncode == 2
    assert "another recipe or command (grnflow run r.yaml)" in refused.stdout
    assert snapshot(tmp_path) == before


def test_a_recipe_stays_itself_when_edited_locked_or_moved(result, command, tmp_path):
    assert command("run", result / "recipe.lock.yaml").returncode == 0
    moved = tmp_path / "moved"
    for name in ("mine", "results"):
        shutil.move(tmp_path / name, moved / name)
    (moved / "mine/r.yaml").write_text(RECIPE + "seed: 7")
    assert command("run", moved / "mine/r.yaml", "-o", moved / "results/r").returncode == 0
    assert "seed: 7" in (moved / "results/r/recipe.lock.yaml").read_text()
    assert not list(moved.rglob("*yours*"))


def test_a_copy_repeats_a_result_but_does_not_take_it_over(result, command, tmp_path):
    (tmp_path / "theirs/r.yaml").write_text(RECIPE)
    assert command("run", "theirs/r.yaml").returncode == 0
    assert command("run", "theirs/r.yaml", "--set", "seed=1").returncode == 2


def test_an_annotated_table_is_kept_and_named(result, command):
    annotated = (result / "edges.tsv").read_text().replace("\n", "\tchecked\n")
    (result / "edges.tsv").write_text(annotated)
    assert "changed since the run: edges.tsv" in command("explain", result, "A11").stdout
    assert "edges.yours.tsv" in command("run", "mine/r.yaml").stdout
    assert (result / "edges.yours.tsv").read_text() == annotated
    assert command("verify", result).returncode == 0


def test_a_simulation_replaces_its_own(command):
    for seed in (1, 2):
        assert command("simulate", "six-node", "--seed", seed).returncode == 0
