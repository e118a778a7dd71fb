import json
import ntpath
from pathlib import PureWindowsPath

import pytest

from grnflow.errors import UserError
from grnflow.recipe.files import path_from
from grnflow.recipe.load import load
from grnflow.recipe.lock import lock_text, locked
from grnflow.recipe.model import Recipe

GOOD = "inputs:\n  simulate: six-node\nroles:\n  targets: [A21, A22]\nengine:\n  name: ggm\n"
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 8)}]\n" for n in range(12)
)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(text, *overrides, encoding="utf-8"):
        (tmp_path / "r.yaml").write_bytes(text.encode(encoding))
        return load(Recipe, "r.yaml", overrides)

    return read


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD + "  layres: 2", r"r.yaml:7:3 engine.layres: unknown key. Did you mean layers\?"),
        (GOOD + "  layers: many", "r.yaml:7:3 engine.layers: should be a valid integer.*'many'"),
        (GOOD + "  name: cid", "r.yaml:7:3 engine.name: this key is also set at r.yaml:6:3"),
        (GOOD + "  penalty_scale: 2", "r.yaml:7:3 engine.penalty_scale: would be ignored"),
        (GOOD + "\tlayers: 2", "r.yaml:7:1 this is not valid YAML.*spaces, not tabs"),
        (GOOD + "version: 2", "r.yaml:7:1 version: this grnflow reads format 1"),
        (GOOD + "name: ../up", "r.yaml:7:1 name: '../up' cannot name a folder"),
        (GOOD + "export: [grapml]", r"r.yaml:7:10 export.0: unknown exporter.*mean graphml\?"),
        (GOOD + "compute: {scheduler: x}", "r.yaml:7:11 compute.scheduler: unknown key"),
        (GOOD + "evaluate: {edges: r.yml}", r"7:12 evaluate.edges.path: there is no.*r.yaml\?"),
        (GOOD + "evaluate: {edges: 'https://127.0.0.1/x'}", "7:12 evaluate.edges: a url needs"),
        (GOOD + "evaluate: {edges: 'file:///x'}", "7:12 evaluate.edges: .* not an https address"),
        (
            GOOD + "  procedure: published\nsignificance: {permutations: 99}",
            "r.yaml:8:16 significance.permutations: would be ignored",
        ),
        (GOOD.replace("targets", "sources"), "r.yaml:5:1 engine: ggm needs roles.targets"),
        (GOOD.replace("name: ggm", "!!python/name:os.system x"), "unknown engine 'x'"),
        (GOOD + "alpha: 0.1", "r.yaml:7:1 alpha: unknown key. Indent it under significance"),
        (GOOD + "export: sif", "r.yaml:7:1 export: expected a list, not 'sif'"),
        (GOOD + "seed:3", "r.yaml:7:7 this is not valid YAML.*a space after the colon"),
        (GOOD + f"evaluate:\n  regulators: {'MYB46, ' * 50}", "8:3 .* a list needs brackets"),
        ("engine: cid", "r.yaml:1:1 inputs: this key is required"),
        ("", "r.yaml: the file is empty"),
        ("- a list", "r.yaml: the file does not hold keys and values"),
        (BOMB, "once aliases are expanded"),
        (
            BOMB.replace("\na", "\n: 1\n? a").replace("a0:", "? a0:") + ": 1",
            "1:3 a key must be a word",
        ),
        (f"a: &a {'x' * 9999}\nb: [{'*a, ' * 1001}]", "10,000,000 characters"),
        (f"a: &a {'x' * 9999}\nb: [{'{*a : 1}, ' * 1001}]", "10,000,000 characters"),
        (f"a: [{'x,' * 600_000}]", "more than 500,000 values"),
        (GOOD + "significance: {alpha: 1e-320}", "7:16 significance.alpha: 1e-320 is too small"),
        ("a: &a [*a]", "once aliases are expanded"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_fault_is_placed_and_explained(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def test_all_faults_come_together_in_the_file_s_order(read):
    text = GOOD + "  layers: 0\n  mesure: x\nsed: 1\nsignificance: {alpha: 5}"
    with pytest.raises(UserError) as error:
        read(text)
    keys = [line.split()[1] for line in str(error.value).splitlines()]
    assert keys == ["engine.layers:", "engine.mesure:", "sed:", "significance.alpha:"]


def test_gene_names_stay_text(read):
    genes = ["NO", "1E5", "2310009E13", "null", "007", "1.10"]
    assert read(GOOD.replace("A21, A22", ", ".join(genes))).roles.targets == genes


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_recipe_as_windows_saves_it(read, encoding):
    assert read(("# 4 °C\n" + GOOD).replace("\n", "\r\n"), encoding=encoding) == read(GOOD)


def test_overrides_act_as_the_file_would(read):
    recipe = read(GOOD, "engine.layers=2", "inputs.simulate.samples=9", "roles.targets.1=NO")
    assert (recipe.engine.layers, recipe.inputs.simulate.samples) == (2, 9)
    assert recipe.roles.targets == ["A21", "NO"]
    with pytest.raises(UserError, match=r"--set engine\.layers: should be"):
        read(GOOD, "engine.layers=x")


def test_overrides_reach_into_short_forms(read):
    text = "inputs: {expression: r.yaml}\nengine: {name: clr, measure: mi}"
    recipe = read(text, "engine.measure.bins=4", "inputs.expression.0.sheet=2")
    assert (recipe.engine.measure.bins, recipe.inputs.expression[0].sheet) == (4, "2")


def test_a_lock_gives_back_every_gene_name(read, tmp_path):
    genes = ["NO", "1E5", "null", "~", "=1+1", 'a"b', "it's", "#x", "<<", "a: b", "β", "a\xa0b"]
    recipe = read(GOOD.replace("[A21, A22]", json.dumps(genes)))
    assert read(lock_text(recipe, tmp_path)).roles.targets == genes


def test_a_lock_keeps_the_data_variable_only_where_it_was_written(read, tmp_path, monkeypatch):
    monkeypatch.setenv("GRNFLOW_DATA", str(tmp_path))
    recipe = read(GOOD + "evaluate: {edges: $GRNFLOW_DATA/r.yaml, regulators: r.yaml}")
    files = locked(recipe, tmp_path / "out")["evaluate"]
    assert files["edges"]["path"] == "$GRNFLOW_DATA/r.yaml"
    assert files["regulators"]["path"] == "../r.yaml"


def test_a_path_on_another_windows_drive_stays_whole(monkeypatch):
    folder, path = PureWindowsPath("C:/lab/out"), PureWindowsPath("D:/data/a.tsv")
    with monkeypatch.context() as windows:
        windows.setattr("os.path.relpath", ntpath.relpath)
        written = path_from(folder, path)
    assert written == "D:/data/a.tsv"
