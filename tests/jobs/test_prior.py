import json

import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from tests.regulons import REGULATORS, Hidden, pairs

HIDDEN = Hidden.drawn()
DATA = f"""
inputs: {{expression: matrix.tsv}}
roles: {{sources: {REGULATORS}}}
evaluate: {{edges: gold.tsv}}
"""


@pytest.fixture
def files(tmp_path):
    HIDDEN.frame.to_csv(tmp_path / "matrix.tsv", sep="\t")
    HIDDEN.truth.to_csv(tmp_path / "gold.tsv", sep="\t", index=False)
    HIDDEN.prior.drop(columns="sign").to_csv(tmp_path / "prior.tsv", sep="\t", index=False)
    return tmp_path


def test_a_run_locks_explains_and_evaluates_its_prior(files, command):
    (files / "r.yaml").write_text(f"{DATA}prior: prior.tsv\nengine: direct\nfigures: false\n")
    printed = " ".join(command("run", "r.yaml", "-o", "out").stdout.split())
    assert "agrees with the expression" in printed
    assert "confirm the prior" in printed
    assert "The prior alone has average precision" in printed
    assert "in_prior" in (files / "out/report.html").read_text(encoding="utf-8")

    def explained(*genes):
        return " ".join(command("explain", "out", *genes).stdout.split())

    assert "sign unknown, in the prior" in explained("tf1", "t1_0")
    assert "with the activity of tf1" in explained("tf1", "t1_0")
    assert "The prior lacks this edge" in explained("tf1", "t1_14")
    dropped = pd.read_table(files / "out/rejected.tsv").query("in_prior").iloc[-1]
    assert "The prior holds this edge" in explained(dropped["source"], dropped["target"])

    scores = json.loads((files / "out/evaluation.json").read_text())["edges"]
    ranking = pd.read_table(files / "out/ranking.tsv")
    true = ranking.set_index(["source", "target"]).index.isin(pairs(HIDDEN.truth))
    held = ranking["in_prior"]
    leads = pd.read_table(files / "out/leads.tsv")
    assert pairs(leads[leads["in_prior"]]) == pairs(leads) & pairs(HIDDEN.prior) != set()
    assert pairs(ranking[held]) == pairs(HIDDEN.prior)
    alone = average_precision_score(true, held)
    outside = average_precision_score(true[~held], ranking["score"][~held])
    assert scores["prior"]["average_precision"] == pytest.approx(alone)
    assert scores["outside_prior"]["average_precision"] == pytest.approx(outside, abs=1e-4)

    assert command("verify", "out").returncode == 0
    HIDDEN.prior.head(9).to_csv(files / "prior.tsv", sep="\t", index=False)
    assert "prior.tsv has changed" in " ".join(command("verify", "out").stdout.split())


def test_a_benchmark_draws_a_prior_from_the_truth(files, command):
    dataset = f"{DATA}draw: {{prior: 0.5}}\nsweep: {{prior_noise: [0, 1]}}".replace("\n", "\n    ")
    engines = "[direct, {engine: direct, label: plain, prior: false}]"
    (files / "b.yaml").write_text(f"figures: false\nengines: {engines}\ndatasets:\n  -{dataset}\n")
    done = command("bench", "b.yaml", "-o", "out", "--workers", 1)
    assert done.returncode == 0, done.stdout
    scores = pd.read_table(files / "out/scores.tsv")
    helped, plain = (scores[scores["engine"] == label] for label in ("direct", "plain"))
    chance = 120 / (12 * 231)
    expected = [precision / 2 + chance / 2 for precision in (1, 0.5)]
    assert helped["prior_average_precision"].tolist() == pytest.approx(expected)
    assert helped["outside_prior_average_precision"].min() > 0.7
    assert plain["prior_average_precision"].isna().all()
    assert plain["average_precision"].max() < 0.3
