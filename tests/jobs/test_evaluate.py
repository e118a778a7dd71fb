import json
from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

GOLD = "regulator\ttarget\nA\tB\nA\tC\nB\tD\nA\tB\nD\tD\n"


@pytest.fixture
def evaluate(command, tmp_path):
    def run(prediction, *options, gold=GOLD, **lists):
        (tmp_path / "tool.csv").write_text(prediction)
        (tmp_path / "gold.tsv").write_text(gold)
        for name, text in lists.items():
            (tmp_path / name).write_text(text)
            options += (f"--{name}", name)
        return command("evaluate", "tool.csv", "gold.tsv", *options)

    return run


def printed(done, score, column=0):
    assert done.returncode == 0, done.stdout
    line = next(line for line in done.stdout.splitlines() if line.startswith(f"{score} "))
    return float(line.split()[1 + column])


def test_another_tools_list_scores_as_in_scikit_learn(evaluate, tmp_path):
    rng = np.random.default_rng(0)
    pairs = list(permutations("ABCDE", 2))
    scores = {pairs[n]: 1 + rng.integers(4) * 1e-9 for n in rng.permutation(20)[:12]}
    lines = [f"{a.lower()},{b.lower()},{score}" for (a, b), score in scores.items()]
    text = "\n".join(["TF,target,importance", *lines, "a,a,9"])
    assert evaluate(text, "-o", "out").returncode == 0
    edges = json.loads((tmp_path / "out/evaluation.json").read_text())["edges"]
    labels = [pair in {("A", "B"), ("A", "C"), ("B", "D")} for pair in pairs]
    ranked = [scores.get(pair, 0) for pair in pairs]
    assert edges["auroc"] == pytest.approx(roc_auc_score(labels, ranked))
    assert edges["average_precision"] == pytest.approx(average_precision_score(labels, ranked))
    assert (tmp_path / "out/figures/evaluation_edges.svg").exists()


@pytest.mark.parametrize("text", ["", "source,target,score\n"])
def test_an_empty_list_scores_at_chance(evaluate, text):
    done = evaluate(text)
    assert (printed(done, "auroc"), printed(done, "average_precision")) == (0.5, 0.25)


def test_a_gold_standard_that_matches_no_gene_is_refused(evaluate):
    done = evaluate("X,Y,0.5\nY,Z,0.4\n")
    assert done.returncode == 2
    assert "gold.tsv: none of its ids matches" in done.stdout


@pytest.mark.parametrize(
    ("how", "hits"), [("highest", 1), ("absolute", 2), ("lowest", 1), ("line", 0)]
)
def test_the_best_edges_are_those_that_rank_by_says(evaluate, how, hits):
    done = evaluate("C,D,0.1\nD,A,0.2\nA,B,0.9\nA,C,-0.8\n", "--rank-by", how, "--top", 2)
    assert printed(done, "true_in_top_2") == hits
    assert ("negative scores" in done.stdout) == (how == "highest")


def test_an_undirected_edge_counts_once_and_is_true_either_way(evaluate):
    text = "B,A,0.9\nC,D,0.5\nD,C,0.5\n"
    assert printed(evaluate(text), "precision") == 0
    assert printed(evaluate(text, "--undirected"), "precision") == 0.5


def test_lists_choose_the_pairs_and_the_regulators(evaluate):
    matrix = "gene\ts1\ts2\n" + "".join(f"{gene}\t1.5\t2.5\n" for gene in "ABCEF")
    done = evaluate(
        "A,B,0.9\nB,C,0.3\nE,C,0.2\n", genes=matrix, sources="A\nE\nF\n", regulators="A"
    )
    assert "Edges, rule all: 2 known among 12 candidates; 2 listed. 1 more" in done.stdout
    assert "Regulators, rule all: 1 known among 3 candidates" in done.stdout
    assert "3 known among 6 candidates" in evaluate("A,E,0.9\n", "--rule", "dream5").stdout


def test_p_values_rank_from_the_lowest_and_keys_name_other_columns(evaluate, command):
    text = "target,regulator,p_value,z\nB,A,0.001,1\nC,A,0.002,2\nD,B,0.003,3\nA,C,0.9,9\n"
    assert printed(evaluate(text), "average_precision") == 1
    done = command("evaluate", "{path: tool.csv, weight: z}", "gold.tsv", "--top", 1)
    assert printed(done, "true_in_top_1") == 0
