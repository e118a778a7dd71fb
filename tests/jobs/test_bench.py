import pickle
import sys
import time
import types

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import grnflow
from grnflow.core.audit import Audit
from grnflow.engines.pairwise import Pairwise
from grnflow.jobs.bench.cells import run_cells
from grnflow.jobs.bench.plan import make_plan
from grnflow.jobs.bench.summaries import describe
from grnflow.recipe.benchmark import Benchmark
from grnflow.recipe.load import read, validate

CHAIN = "datasets: [{inputs: {simulate: chain}}]\n"
FILES = """
datasets:
  - name: mine
    inputs: {expression: data/expression.tsv}
    evaluate: {edges: data/gold.tsv}
"""


@pytest.fixture
def bench(command, tmp_path):
    def run(text, *options, figures=False):
        (tmp_path / "b.yaml").write_text(f"{text}\nfigures: {figures}\n")
        return command("bench", "b.yaml", "-o", "out", "--workers", 1, *options)

    return run


def table(stem, folder="out"):
    return pd.read_csv(f"{folder}/{stem}.tsv", sep="\t")


def test_a_plugins_engine_and_simulator_join_a_sweep(bench, outside_plugin, tmp_path):
    done = bench(
        """
replicates: 3
datasets: [{inputs: {simulate: chain}, sweep: {genes: [4, 6], samples: [500]}}]
engines: [{name: strongest, edges: 1}, aracne]
""",
        figures=True,
    )
    assert done.returncode == 0, done.stdout
    scores = table("scores")
    assert len(scores.groupby(["genes", "engine", "replicate"])) == len(scores) == 12
    assert (scores["seconds"] > 0).all()
    mine = scores[scores["engine"] == "strongest edges=1"]
    assert mine["recall"].tolist() == pytest.approx([1 / 3] * 3 + [1 / 5] * 3)
    means = table("summary").query("score == 'auroc'").set_index(["genes", "engine"])["mean"]
    expected = scores.groupby(["genes", "engine"])["auroc"].mean()
    assert means.to_dict() == pytest.approx(expected.to_dict())
    roc = table("curves").query("genes == 6 and engine == 'aracne' and curve == 'roc'")
    roc = roc[roc["subject"] == "edges"]
    assert np.trapezoid(roc["y"], roc["x"]) == pytest.approx(expected[6, "aracne"], abs=0.01)
    figures = {file.name for file in (tmp_path / "out/figures").iterdir()}
    assert {"scores_chain.png", "curves_chain_genes_6_samples_500_edges.svg"} <= figures


def test_a_failed_cell_is_shown_and_sets_the_exit_code(bench, outside_plugin):
    done = bench(CHAIN + "engines: [failing, strongest]\nreplicates: 2")
    assert done.returncode == 1
    assert "2 FAILED" in done.stdout
    assert "failing failed on 2 replicates of chain: RuntimeError: this engine" in done.stdout
    scores = table("scores")
    assert scores["status"].tolist() == ["failed", "ok"] * 2
    assert scores["auroc"].isna().tolist() == [True, False] * 2
    assert table("summary").query("engine == 'failing'")["n"].tolist() == [0]


def test_a_benchmark_whose_cells_all_fail_still_says_why(bench, outside_plugin):
    done = bench(CHAIN + "engines: [failing]\ncount: [edges]\ncid: [{y: g0, x: g1}]", figures=True)
    assert done.returncode == 1
    assert "always fails" in table("scores")["error"][0]


def test_a_cell_is_the_run_of_its_seed_and_the_lock_repeats_it(bench, command, tmp_path):
    inputs = "inputs: {simulate: {model: syntren, genes: 30}}"
    bench(f"""
replicates: 2
datasets: [{{{inputs}, prepare: {{scale: as-is}}, sweep: {{programmes: [0, 2]}}}}]
engines: [pairwise, {{label: again, engine: pairwise, prepare: {{copied_samples: keep}}}}]
""")
    scores = table("scores").drop(columns="seconds")
    assert scores["auroc"][::2].tolist() == scores["auroc"][1::2].tolist()
    assert scores["auroc"].nunique() == 4
    recipe = tmp_path / "r.yaml"
    recipe.write_text(f"{inputs}\nengine: pairwise\nreport: no\nfigures: no")
    run = grnflow.run(recipe, overrides=[f"seed={scores['seed'][2]}"], quiet=True)
    assert run.evaluation["edges"]["auroc"] == pytest.approx(scores["auroc"][2])
    assert command("bench", "out/benchmark.lock.yaml", "-o", "again").returncode == 0
    assert table("scores", "again").drop(columns="seconds").equals(scores)


def test_edges_genes_and_cid_values_are_counted_over_replicates(bench, outside_plugin):
    bench("""
replicates: 4
datasets:
  - inputs: {simulate: {model: chain, genes: 3, samples: 300}}
    roles: {sources: [g1], targets: [g0, g2]}
engines: [{name: strongest, edges: 2}, {name: strongest, edges: 1}]
count: [edges, genes]
cid: [{y: g0, x: g1}, {y: g0, x: g2, given: g1}]
""")
    counts = table("edge_counts")[["source", "target", "true", "found", "forward", "backward"]]
    assert counts.to_numpy().tolist() == [
        ["g0", "g1", 4, 4, 0, 4],
        ["g1", "g2", 4, 4, 4, 0],
        ["g0", "g1", 4, 0, 0, 0],
        ["g1", "g2", 4, 4, 4, 0],
    ]
    assert table("gene_counts")["found"].tolist() == [4, 4, 4, 0, 4, 4]
    assert table("scores")["exact_edges"].tolist() == [1, 0] * 4
    assert table("scores")["exact_genes"].tolist() == [1, 0] * 4
    direct, partial = table("cid").to_dict("records")
    assert (direct["value"], partial["value"], direct["n"]) == ("CID(g0|g1)", "pCID(g0|g2; g1)", 4)
    assert direct["q3"] > direct["median"] > direct["q1"] > partial["q3"]


def test_samples_and_roles_are_drawn_anew_for_each_replicate(command, tmp_path):
    command("simulate", "-o", "data", "--set", "genes=60")
    draw = "    draw: {samples: 20, targets: 6, skip: G0*, sources: 15}\n"
    (tmp_path / "b.yaml").write_text(FILES + draw + "engines: [ggm]")
    source = read("b.yaml")
    grid = make_plan(validate(Benchmark, source), source, Audit()).grid
    gold = table("gold", "data")
    first, again, second = (grid.replicate(0, number) for number in (1, 1, 2))
    assert first.sections == again.sections
    assert first.sections["roles"] != second.sections["roles"]
    assert set(first.dataset.samples) != set(second.dataset.samples)
    for dataset, sections in first, second:
        sources, targets = set(sections["roles"].sources), set(sections["roles"].targets)
        assert (dataset.values.shape, len(sources), len(targets)) == ((60, 20), 15, 6)
        assert not targets & {*sources, *gold["source"]}
        assert min(targets) >= "G10"
        parents = set(gold["source"][gold["target"].isin(targets)])
        assert set(sections["evaluate"].regulators) == parents <= sources


def test_first_use_costs_are_not_timed(bench, monkeypatch):
    infer = Pairwise.infer

    def slow_at_first(*arguments):
        if "slow_import" not in sys.modules:
            monkeypatch.setitem(sys.modules, "slow_import", types.ModuleType("slow_import"))
            clock = time.perf_counter
            monkeypatch.setattr(time, "perf_counter", lambda: clock() + 60)
        return infer(*arguments)

    monkeypatch.setattr(Pairwise, "infer", slow_at_first)
    bench("datasets: [{inputs: {simulate: six-node}}]\nengines: [pairwise]")
    assert table("scores")["seconds"][0] < 60


SIX = "datasets:\n  - inputs: {simulate: six-node}\n"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (SIX + "    sweep: {sampls: [9]}\nengines: [clr]", 3, "Did you mean samples?"),
        (SIX + "    sweep:\n      samples:\n      - 9\n      - 2\nengines: [clr]", 6, "equal to 4"),
        (SIX + "    sweep: {samples: [9, 9]}\nengines: [clr]", 3, "listed twice"),
        (SIX + "engines:\n  - clr\n  - {name: aracne, tolerence: 0}", 5, "Did you mean tolerance?"),
        (SIX + "engines:\n  - clr\n  - clr", 5, "its own label"),
        (SIX + "engines:\n  - {name: clr, label: x}", 4, "{engine: {name: ...}, label: ...}"),
        (SIX + "engines:\n  - ggm", 4, "needs roles.targets"),
        (SIX + "engines:\n  - {engine: clr, datasets: six}", 4, "no data set is 'six'"),
        (SIX + "engines: [clr]\nshow: [aurok]", 4, "Did you mean auroc?"),
        (SIX + "engines: [clr]\nshow: [true_in_top_5]", 4, "evaluate.top"),
        (SIX + "engines: [clr]\ncid: [{y: A11, x: C}]", 2, "needs C"),
        (SIX + "    draw: {sources: 7}\nengines: [clr]", 3, "6 to draw from, not 7"),
        (SIX + "    roles: {sources: [nobody]}\nengines: [clr]", 3, "roles.sources"),
        ("datasets:\n  - inputs: {expression: b.yaml}\nengines: [clr]", 2, "nothing to score"),
    ],
)
def test_a_fault_is_placed_before_anything_is_computed(bench, tmp_path, text, line, message):
    done = bench(text)
    assert done.returncode == 2
    assert f"b.yaml:{line}:" in done.stdout
    assert message in done.stdout
    assert not (tmp_path / "out").exists()


def test_intervals_are_students_and_wilsons():
    values = [0.2, 0.5, 0.4, 0.9]
    summary = describe([*values, None])
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (summary["ci_low"], summary["ci_high"]) == pytest.approx(expected)
    summary = describe([True] * 3 + [False] * 17)
    expected = stats.binomtest(3, 20).proportion_ci(method="wilson")
    assert (summary["ci_low"], summary["ci_high"]) == pytest.approx(expected)


def test_intervals_stay_within_a_scores_range(bench):
    data = "datasets: [{inputs: {simulate: {model: syntren, genes: 30, samples: 20}}}]\n"
    bench(data + "engines: [clr]\nreplicates: 2")
    summary = table("summary").set_index("score")
    assert summary["ci_low"].min() == 0
    assert summary.loc[["auroc", "average_precision", "recall", "f1"], "ci_high"].max() == 1
    assert summary.loc["known", "ci_high"] > 1


def test_a_cell_sent_to_another_worker_scores_the_same(outside_plugin, tmp_path):
    file = tmp_path / "b.yaml"
    file.write_text(CHAIN + "engines: [strongest, pairwise]\nreplicates: 2")
    grid, batches = make_plan(validate(Benchmark, read(file)), read(file), Audit())
    cells = [cell for batch in batches for cell in batch]
    last = run_cells(cells, grid)[-1]
    (alone,) = run_cells(cells[-1:], pickle.loads(pickle.dumps(grid)))
    assert alone.scores | {"seconds": 0} == last.scores | {"seconds": 0}
    assert alone.scores["auroc"] > 0.5


def test_another_tools_lists_are_scored_on_the_written_matrices(bench, tmp_path):
    text = """
replicates: 2
datasets: [{name: a b, inputs: {simulate: {model: syntren, genes: 20}}, sweep: {samples: [20, 30]}}]
engines: [{name: pairwise, measure: pearson}]
write_data: true
"""
    assert bench(text).returncode == 0
    names = table("index", "out/data")["folder"].tolist()
    assert names == ["a_b-1-1", "a_b-1-2", "a_b-2-1", "a_b-2-2"]
    (tmp_path / "theirs").mkdir()
    for name in names[:-1]:
        matrix = pd.read_table(f"out/data/{name}/expression.tsv", index_col=0)
        scores = matrix.T.corr().abs().rename_axis(index="TF", columns="target").stack()
        scores.rename("importance").to_csv(tmp_path / "theirs" / f"{name}.csv")

    done = bench(text + "tools: [{label: theirs, folder: theirs}]")
    assert done.returncode == 1
    assert "has no a_b-2-2.tsv" in " ".join(done.stdout.split())
    ours, theirs = (rows for _, rows in table("scores").groupby("engine"))
    assert theirs["status"].tolist() == ["ok"] * 3 + ["failed"]
    np.testing.assert_allclose(theirs["auroc"][:3], ours["auroc"][:3], atol=1e-3)
    assert theirs["known"].tolist()[:3] == ours["known"].tolist()[:3]


def test_a_tools_negative_scores_need_a_meaning(bench, tmp_path):
    text = """
datasets: [{name: a, inputs: {simulate: {model: syntren, genes: 20, samples: 20}}}]
engines: [pairwise]
tools: [{label: unsaid, folder: theirs}, {label: said, folder: theirs, rank_by: absolute}]
"""
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs" / "a-1-1.csv").write_text("TF,target,weight\nG01,G02,-0.9\nG02,G03,0.1\n")
    assert "rank_by: absolute" in " ".join(bench(text).stdout.split())
    assert table("scores")["status"].tolist() == ["ok", "failed", "ok"]
