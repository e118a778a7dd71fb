"""The run, check, init and verify commands, end to end."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pandas as pd
import pytest

import grnflow
from grnflow.outputs.stored import open_result
from grnflow.testing import planted_data

AWKWARD = ["NA", "1E5", 'say "x"', "[red]<b>", "=1+1", "007"]
RECIPE = """\
inputs: {expression: data/matrix.tsv}
roles: {sources: data/sources.txt}
engine: {name: pairwise, measure: pearson}
report: false
figures: false
"""


@pytest.fixture
def project(tmp_path):
    data = planted_data()
    data.index = [*AWKWARD, *data.index[len(AWKWARD) :]]
    (tmp_path / "lab/data").mkdir(parents=True)
    data.to_csv(tmp_path / "lab/data/matrix.tsv", sep="\t", index_label="gene")
    (tmp_path / "lab/data/sources.txt").write_text("\n".join(data.index[:12]))
    (tmp_path / "lab/study.yaml").write_text(RECIPE + "output: out\n")
    return tmp_path / "lab"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_folder_holds_what_the_api_returns(project):
    result = grnflow.run(project / "study.yaml", quiet=True)
    stored = open_result(project / "out")
    for name in ("edges", "nodes", "regulators", "ranking"):
        pd.testing.assert_frame_equal(stored.tables[name], getattr(result, name), check_dtype=False)
    assert set(AWKWARD) <= set(stored.tables["regulators"]["gene"])
    assert "\n'=1+1\t" in (project / "out/regulators.tsv").read_text()
    assert {event["file"] for event in stored.audit if "sha256" in event} == {
        "matrix.tsv",
        "sources.txt",
    }


def test_infer_writes_and_prints_nothing(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRNFLOW_CACHE", str(tmp_path))
    assert len(grnflow.infer(planted_data(), {"engine": "pairwise"}).edges)
    assert capfd.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("fault", ["engine.mesure=x", "roles.sources=[nobody]", "compute.memory=1"])
def test_a_fault_exits_with_2_and_leaves_the_earlier_result(project, command, fault):
    assert command("run", project / "study.yaml").returncode == 0
    before = snapshot(project)
    refused = command("run", project / "study.yaml", "--set", fault)
    assert refused.returncode == 2
    assert "Traceback" not in refused.stdout
    assert snapshot(project) == before


def test_a_moved_project_verifies_and_its_lock_runs(project, command, tmp_path):
    command("run", project / "study.yaml")
    assert str(tmp_path) not in (project / "out/recipe.lock.yaml").read_text()
    moved = shutil.move(project, tmp_path / "elsewhere")
    verdict = command("verify", moved / "out")
    assert (verdict.returncode, verdict.stdout.count("the same")) == (0, 3)
    assert command("run", moved / "out/recipe.lock.yaml", "-o", "again").returncode == 0
    assert (tmp_path / "again/edges.tsv").read_bytes() == (moved / "out/edges.tsv").read_bytes()


def test_verify_says_what_differs(project, command):
    command("run", project / "study.yaml")
    lock = project / "out/recipe.lock.yaml"
    lock.write_text(lock.read_text().replace("numpy: ", "numpy: 0."))
    assert command("verify", project / "out").returncode == 0
    (project / "data/sources.txt").write_text("NA\n1E5\n")
    verdict = command("verify", project / "out")
    assert verdict.returncode == 1
    for difference in ("sources.txt has changed", "numpy: 0.", "edges.tsv: 4 rows lost"):
        assert difference in verdict.stdout
    assert "not the file that the recipe was written for" in command("run", lock).stdout


def test_a_log_gets_the_estimate_and_then_progress(project, command, outside_plugin, monkeypatch):
    arguments = ("run", project / "study.yaml", "--workers", 1)
    assert "Estimated time" in command(*arguments).stdout
    arguments += ("--set", "engine=strongest")
    assert command(*arguments).stdout.count(" done") == 1
    monkeypatch.setattr("grnflow.console._PAUSE_SECONDS", (0, 0))
    log = command(*arguments).stdout
    assert re.search(r"estimate.*: 0 of 24 done.*: 5 of 24 done, about \d+ s left", log, re.DOTALL)


@pytest.mark.parametrize("engine", ["ggm", "cid", "direct", "pairwise", "aracne", "clr"])
def test_the_least_alpha_is_no_traceback(engine):
    data = planted_data()
    recipe = {"engine": engine, "roles": {"targets": list(data.index[-6:])}}
    try:
        assert grnflow.infer(data, recipe | {"significance": {"alpha": 1e-290}}).edges.empty
    except grnflow.UserError as error:
        assert "alpha" in str(error)  # noqa: PT017


def test_a_ranking_counts_as_memory_only_if_it_stays_there(command, tmp_path):
    (tmp_path / "r.yaml").write_text(
        "inputs: {simulate: {model: syntren, genes: 20000, samples: 10}}\nengine: pairwise"
    )
    small, large = (
        command("check", "r.yaml", "--set", f"compute.memory={budget}").stdout
        for budget in ("1.5GB", "100GB")
    )
    assert "1.6 GB of disk" in small
    assert "of disk" not in large
    memory = [float(re.search(r"Memory: (\S+) GB", said)[1]) for said in (small, large)]
    assert memory[1] - memory[0] == pytest.approx(1.6, abs=0.11)


def test_check_writes_the_matrix_and_nothing_else(project, command, tmp_path):
    checked = command("check", project / "study.yaml", "--matrix", "read.tsv")
    assert "Estimated time" in checked.stdout
    assert not (project / "out").exists()
    read = pd.read_table(tmp_path / "read.tsv", index_col=0)
    assert read.to_numpy() == pytest.approx(planted_data().to_numpy())


def test_check_replaces_no_file_but_its_own_matrix(project, command):
    shutil.copy(project / "data/matrix.tsv", project / "data/other.tsv")
    before = snapshot(project)
    for name in ("data/matrix.tsv", "data/other.tsv", "study.yaml"):
        assert command("check", project / "study.yaml", "--matrix", project / name).returncode == 2
    assert snapshot(project) == before
    for _ in range(2):
        assert command("check", project / "study.yaml", "--matrix", "read.tsv").returncode == 0


@pytest.mark.parametrize("template", ["ggm", "cid", "direct"])
def test_each_template_runs(template, command, tmp_path):
    assert command("init", template).returncode == 0
    assert command("init", template).returncode == 2
    assert command("run", "recipe.yaml", "-o", "out", "--set", "figures=false").returncode == 0
    assert json.loads((tmp_path / "out/evaluation.json").read_text())["edges"]["auroc"] > 0.6
    assert command("verify", "out").returncode == 0


KILL_AT_THE_TENTH_TASK = """
import os, signal, outside_plugin, grnflow
def covariances(source, values):
    if source == 10:
        os.kill(os.getpid(), signal.SIGKILL)
    return values @ values[source]
outside_plugin.covariances = covariances
grnflow.run("lab/study.yaml", overrides=["engine=strongest", "seed=1"], workers=1)
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="there is no SIGKILL here")
def test_a_killed_run_carries_on(project, outside_plugin, command):
    arguments = ("run", "lab/study.yaml", "--set", "engine=strongest")
    command(*arguments)
    before = snapshot(project / "out")
    killed = subprocess.run([sys.executable, "-c", KILL_AT_THE_TENTH_TASK], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert snapshot(project / "out") == before
    assert "from 10 finished tasks" in command(*arguments, "--set", "seed=1").stdout
    assert (project / "out/edges.tsv").read_bytes() == before[project / "out/edges.tsv"]
    assert "finished tasks" not in command(*arguments, "--set", "seed=1").stdout
    assert sorted(path.name for path in project.iterdir()) == ["data", "out", "study.yaml"]


def test_a_plugin_s_edited_code_reuses_no_work(project, outside_plugin, command, monkeypatch):
    monkeypatch.delitem(sys.modules, "outside_plugin", raising=False)
    arguments = ("run", "lab/study.yaml", "--set", "engine=strongest")
    with monkeypatch.context() as patch:
        patch.setattr("grnflow.jobs.run.write_tables", lambda *_: sys.exit(1))
        command(*arguments)
        assert "finished tasks" in command(*arguments).stdout
    with outside_plugin.with_name("outside_plugin.py").open("a") as source:
        source.write("# edited")
    assert "finished tasks" not in command(*arguments).stdout


TERMINATE_WHILE_WRITING = """
import signal, grnflow.cli, grnflow.jobs.run
grnflow.jobs.run.write_tables = lambda *_: signal.raise_signal(signal.SIGTERM)
grnflow.cli.main()
"""


def test_sigterm_leaves_nothing_and_a_narrow_locale_prints_any_name(project):
    arguments = ["run", project / "study.yaml", "--set", "roles.sources=[NA, β]"]
    ended = subprocess.run(
        [sys.executable, "-c", TERMINATE_WHILE_WRITING, *arguments],
        env=os.environ | {"PYTHONIOENCODING": "latin-1"},
        capture_output=True,
        check=False,
    )
    assert (ended.returncode, ended.stderr) == (128 + signal.SIGTERM, b"")
    assert rb"\u03b2" in ended.stdout
    assert sorted(path.name for path in project.iterdir()) == ["data", "study.yaml"]
