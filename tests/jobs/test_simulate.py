import numpy as np
import pandas as pd

import grnflow


def matrix(folder):
    return pd.read_csv(f"{folder}/expression.tsv", sep="\t", index_col=0)


def test_the_truth_is_written_beside_the_matrix(command, tmp_path):
    done = command("simulate", "--set", "genes=40", "--set", "samples=9", "--seed", 3)
    assert done.returncode == 0
    folder = tmp_path / "results/syntren-data"
    gold, genes = (pd.read_csv(folder / f"{stem}.tsv", sep="\t") for stem in ("gold", "genes"))
    assert matrix(folder).shape == (40, 9)
    assert list(gold) == ["source", "target", "sign"]
    regulators = (folder / "regulators.txt").read_text().split()
    assert set(regulators) == set(gold["source"]) == set(genes["gene"][genes["layer"] > 0])
    command("simulate", folder / "simulation.lock.yaml", "-o", "again")
    assert matrix("again").equals(matrix(folder))


def test_a_recipe_gives_the_data_that_its_run_sees(command, tmp_path):
    recipe = tmp_path / "r.yaml"
    recipe.write_text("seed: 5\ninputs: {simulate: six-node}\nengine: clr\nreport: no\nfigures: no")
    seen = grnflow.run(recipe, quiet=True).study.expression
    command("simulate", recipe)
    assert np.allclose(matrix("results/r-data").loc[seen.genes, seen.samples], seen.values)
    assert (tmp_path / "results/r/edges.tsv").exists()


def test_faults_are_named_and_nothing_is_overwritten(command, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").write_text("keep")
    for arguments, message in [
        (["syntrn"], "Did you mean syntren?"),
        (["--set", "gens=9"], "Did you mean genes?"),
        (["--set", "genes=1000000", "--set", "samples=1000"], "at most 200,000,000"),
        (["--set", "genes=1000000", "--set", "compute.memory=1GB"], "the budget is 1 GB"),
        (["-o", "mine"], "not a grnflow result"),
    ]:
        done = command("simulate", *arguments)
        assert (done.returncode, message in done.stdout) == (2, True), done.stdout
    assert [file.name for file in tmp_path.rglob("*.*")] == ["notes.txt"]
