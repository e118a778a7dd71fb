import numpy as np
import pandas as pd
import pytest
from scipy import stats

import grnflow
from grnflow.jobs.explain import explain_result
from grnflow.stats.rivals import rival_fits
from grnflow.stats.transforms import unit_rows


def williams(a, b, c, n):
    volume = 1 - a * a - b * b - c * c + 2 * a * b * c
    spread = 2 * (n - 1) / (n - 3) * volume + ((a + b) / 2) ** 2 * (1 - c) ** 3
    return stats.t.sf((a - b) * np.sqrt((n - 1) * (1 + c) / spread), n - 3)


@pytest.mark.parametrize("given", [-1, 1])
def test_rivals_are_those_that_williams_cannot_tell_apart(given):
    rng = np.random.default_rng(0)
    cause = rng.normal(size=40)
    sources = cause * rng.choice([-1, 1], (60, 1)) + rng.random((60, 1)) * rng.normal(size=(60, 40))
    sources, target = unit_rows(sources), unit_rows(cause + 0.4 * rng.normal(size=(1, 40)))
    chosen = int(np.argmax(np.abs(sources[2:] @ target[0]))) + 2
    fits = rival_fits(sources, np.array([chosen]), target, np.array([[given]]), 40)[:, 0]

    left = np.vstack([sources, target])
    left = unit_rows(left - np.outer(left @ sources[1], sources[1]) * (given > 0))
    left = left * np.sign(left @ left[-1])[:, None]
    others = [row for row in range(2, 60) if row != chosen]
    r, n = left @ left.T, 40 - (given > 0)
    expected = [williams(r[chosen, -1], r[row, -1], r[chosen, row], n) > 0.025 for row in others]
    assert 3 < sum(expected) < 50
    assert (fits[others] > 0).tolist() == expected


def twins():
    """tf0 regulates ten genes, tf1 is nearly the same, and tf2 follows it loosely."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(18, 80))
    values[1], values[2] = values[0] + 0.03 * values[1], values[0] + values[2]
    values[8:] = values[0] + 0.5 * values[8:]
    genes = [f"tf{row}" for row in range(8)] + [f"y{row}" for row in range(10)]
    return pd.DataFrame(values, genes).add_prefix("s"), {"sources": genes[:8], "targets": genes[8:]}


@pytest.mark.parametrize("engine", ["direct", "cid", "ggm"])
def test_an_edge_names_the_twin_of_its_source_and_no_other(engine):
    matrix, roles = twins()
    result = grnflow.infer(matrix, {"engine": engine, "roles": roles})
    edges = result.edges[(result.edges["layer"] == 1) & (result.edges["rival_count"] > 0)]
    assert len(edges) >= 8
    assert set(edges["source"] + edges["rivals"]) <= {"tf0tf1", "tf1tf0"}
    if engine == "ggm":
        assert set(result.regulators.iloc[0][["gene", "rivals"]]) == {"tf0", "tf1"}


def test_explain_names_the_rivals_by_symbol(tmp_path):
    matrix, roles = twins()
    matrix.to_csv(tmp_path / "m.tsv", sep="\t")
    (tmp_path / "s.tsv").write_text("gene\tsymbol\ntf0\tMYB\ntf1\tNAC\n")
    inputs = {"expression": "m.tsv", "symbols": "s.tsv"}
    (tmp_path / "r.yaml").write_text(
        f"inputs: {inputs}\nroles: {roles}\nengine: cid\nreport: false\nfigures: false"
    )
    folder = grnflow.run(tmp_path / "r.yaml", output=tmp_path / "out", workers=1).folder
    sentence = next(line for line in explain_result(folder, ["y0"]) if "rival" in line)
    assert "MYB" in sentence
    assert "NAC" in sentence


def test_cid_lists_a_hub_first_so_that_its_targets_are_no_rivals():
    values = np.random.default_rng(0).normal(size=(40, 400))
    values[1:] += values[0]
    for seed in range(4):  # the matrix is sorted by its values, so the hub's place varies
        matrix = pd.DataFrame(np.roll(values, seed, axis=0) + np.arange(40)[:, None] % 3)
        matrix = matrix.add_prefix("g", axis=0).add_prefix("s")
        edges = grnflow.infer(matrix, {"engine": "cid", "compute": {"workers": 1}}).edges
        assert set(edges["source"]) == {f"g{seed}"}
        assert not edges["rival_count"].any()
