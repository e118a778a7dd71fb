import json
import re
from importlib import import_module
from pathlib import Path

import jsonschema
import pandas as pd
import pytest

DOCS = Path(__file__).parents[1] / "docs"
RECIPE = "inputs: {simulate: chain}\nengine: {name: strongest, edges: 2}\nfigures: false\n"


def register(info, line, kind="engine"):
    with (info / "entry_points.txt").open("a") as file:
        file.write(f"[grnflow.{kind}s.v1]\n{line}\n")


def test_an_outside_plugin_runs_from_a_recipe(outside_plugin, command, tmp_path):
    (tmp_path / "mine.yaml").write_text(RECIPE)
    assert command("run", "mine.yaml").returncode == 0
    edges = pd.read_table(tmp_path / "results/mine/edges.tsv")
    assert [set(pair) for pair in edges[["source", "target"]].values] == [
        {"g2", "g3"},
        {"g1", "g2"},
    ]
    assert "outside-plugin: '1.0'" in (tmp_path / "results/mine/recipe.lock.yaml").read_text()


def test_its_parameters_join_validation_and_the_schema(outside_plugin, command, tmp_path):
    (tmp_path / "mine.yaml").write_text(RECIPE.replace("edges", "egdes"))
    fault = "mine.yaml:2:27 engine.egdes: unknown key. Did you mean edges?"
    assert fault in command("check", "mine.yaml").stdout
    schema = json.loads(command("schema").stdout)
    validator = jsonschema.Draft202012Validator(schema)
    assert validator.is_valid({"engine": {"name": "strongest", "edges": 2}})
    assert not validator.is_valid({"engine": {"name": "strongest", "edges": 0}})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ggm = outside_plugin:Strongest", "both register the engine 'ggm'"),
        ("odd = outside_plugin:Chain", "is not a subclass of Engine"),
        ("odd = outside_plugin:Strongest", "must declare name = 'odd'"),
        ("odd = outside_plugin:Engine", "lacks the method infer"),
        ("odd = no_such_module:Odd", "failed to load"),
    ],
)
def test_a_broken_plugin_stops_only_its_own_runs(line, message, outside_plugin, command, tmp_path):
    register(outside_plugin, line)
    (tmp_path / "mine.yaml").write_text(RECIPE)
    refused = command("check", "mine.yaml", "--set", f"engine={line.split()[0]}")
    assert refused.returncode == 2
    assert message in refused.stdout
    assert message in command("plugins").stdout
    assert command("check", "mine.yaml").returncode == 0


def test_the_documented_plugins_work(outside_plugin, command):
    """The engine of docs/plugins.md, and the measure of docs/engines/pairwise.md."""
    pages = [(DOCS / page).read_text("utf-8") for page in ("plugins.md", "engines/pairwise.md")]
    source = "".join(re.findall("```python\n(.*?)```", "".join(pages), re.DOTALL))
    source += "class Vague(Measure):\n    name = 'vague'\n    scores = p_values = lambda: 0\n"
    outside_plugin.with_name("ourlab.py").write_text(source)
    register(outside_plugin, "best-parent = ourlab:BestParent")
    register(outside_plugin, "agreement = ourlab:Agreement\nvague = ourlab:Vague", "measure")
    suite = import_module("ourlab").TestBestParent()
    for engine in (suite.engine, {"name": "pairwise", "measure": "agreement"}):
        suite.engine = engine
        for name in dir(suite):
            if name.startswith("test_"):
                getattr(suite, name)()
    measures = import_module("ourlab").TestAgreement()
    measures.test_unrelated_genes_hold_the_error_rate()
    measures.test_planted_links_are_strongest_and_significant()
    listed = command("plugins").stdout
    assert "must declare has_partial, signed, symmetric" in listed
    assert re.search(r"agreement .*\(signed, symmetric\)", listed)
