"""Everything under `recipes/` is valid, and runs at reduced size."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

import grnflow
from grnflow import registry
from grnflow.contracts.engine import Engine
from grnflow.recipe.benchmark import Benchmark
from grnflow.recipe.load import load, read
from grnflow.recipe.model import Recipe
from grnflow.recipe.schema import schema_text
from tests import rice_like

RECIPES = Path(__file__).parents[1] / "recipes"
FILES = sorted(RECIPES.rglob("*.yaml"))
PLAIN = ["report=false", "figures=false"]


def each(files):
    names = [file.relative_to(RECIPES).as_posix() for file in files]
    return pytest.mark.parametrize("file", files, ids=names)


def is_benchmark(file):
    return "datasets" in read(file).data


def needs_data(file):
    return "$GRNFLOW_DATA" in str(read(file).data)


def run_reduced(file, command):
    """One replicate, at the first value of each sweep."""
    if is_benchmark(file):
        changes = ["figures=false"]
        for place, dataset in enumerate(read(file).data["datasets"]):
            changes.append(f"datasets.{place}.replicates=1")
            for key, values in dataset.get("sweep", {}).items():
                changes.append(f"datasets.{place}.sweep.{key}=[{values[0]}]")
    else:
        changes = PLAIN
    options = [word for change in changes for word in ("--set", change)]
    verb = "bench" if is_benchmark(file) else "run"
    done = command(verb, file, "-o", "out", "--workers", 1, *options)
    assert done.returncode == 0, done.stdout
    if is_benchmark(file):
        scores = pd.read_csv("out/scores.tsv", sep="\t")
        assert scores["engine"].nunique() == len(read(file).data["engines"])
        assert scores.filter(like="auroc").max(axis=None) > 0.6
    else:
        assert len(pd.read_csv("out/regulators.tsv", sep="\t"))


@each(FILES)
def test_it_fits_its_model_and_its_schema(file):
    kind, model = ("benchmark", Benchmark) if is_benchmark(file) else ("recipe", Recipe)
    load(model, file, need_files=False)
    Draft202012Validator(json.loads(schema_text(kind))).validate(YAML(typ="safe").load(file))


@each([file for file in FILES if not needs_data(file)])
def test_it_runs_without_outside_data(file, command):
    run_reduced(file, command)


@each([file for file in FILES if needs_data(file) and "rice" not in file.name])
def test_it_runs_on_its_public_data(file, command, data_folder):
    run_reduced(file, command)


@each(sorted(RECIPES.glob("papers/*-defaults.yaml")))
def test_the_two_forms_of_a_study_differ_only_in_procedure(file):
    defaults = read(file).data
    published = read(file.with_stem(file.stem.removesuffix("-defaults"))).data
    assert published.pop("prepare") == {"copied_samples": "keep"}
    assert published["engine"]["procedure"] == "published"
    assert defaults["engine"].items() < published["engine"].items()
    assert published | {key: defaults[key] for key in ("name", "engine")} == defaults


def test_every_built_in_engine_is_benchmarked():
    benchmark = load(Benchmark, RECIPES / "benchmarks/syntren.yaml")
    built_in = {n for n in registry.names(Engine) if registry.packages(Engine, n) == ["grnflow"]}
    assert {entry.engine.name for entry in benchmark.engines} == built_in


@each(sorted(RECIPES.glob("papers/rice*.yaml")))
def test_the_rice_study_runs_on_generated_files_of_its_shape(file, tmp_path, monkeypatch):
    rice_like.write(tmp_path, probes=600)
    monkeypatch.setitem(os.environ, "GRNFLOW_DATA", str(tmp_path))
    result = grnflow.run(file, output=tmp_path / "out", overrides=PLAIN, workers=1, quiet=True)
    roles = result.genes["role"].value_counts()
    assert (roles["source"], roles["both"], roles["target"]) == (72 - 54, 54, 104 - 54)
    assert len(result.study.expression.samples) == 18
    assert len(result.edges) > 10
