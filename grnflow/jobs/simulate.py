"""`grnflow simulate`: a simulated matrix and its truth, as files that any tool can read."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from grnflow import pipeline
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.errors import UserError, counted
from grnflow.outputs.folder import check_destination, result_folder
from grnflow.outputs.tables import write_matrix, write_table
from grnflow.recipe import yaml
from grnflow.recipe.document import Document
from grnflow.recipe.files import input_paths
from grnflow.recipe.inputs import Inputs
from grnflow.recipe.load import apply_override, read, validate
from grnflow.recipe.lock import check_files, locked
from grnflow.recipe.model import Recipe

LOCK = "simulation.lock.yaml"


class Simulation(Document):
    """The part of a recipe that fixes its simulated data."""

    inputs: Inputs


def write_simulation(
    source: str, overrides: Sequence[str], seed: int | None, output: Path | None
) -> str:
    """Simulate a model, or what a recipe would, and say what was written."""
    simulation = _settings(source, overrides, seed)
    folder = output or simulation.folder.with_name(f"{simulation.name}-data")
    check_destination(folder, input_paths(simulation))
    check_files(simulation, Audit())
    dataset = pipeline.acquire(Recipe.model_construct(**dict(simulation)), Audit())
    with result_folder(folder) as draft:
        _write(dataset, draft)
        (draft / LOCK).write_text(yaml.dump(locked(simulation, folder)), encoding="utf-8")
    size = f"{counted(len(dataset.genes), 'gene')} x {counted(len(dataset.samples), 'sample')}"
    return f"Wrote {size}, with the truth behind them, to {folder}"


def _settings(source: str, overrides: Sequence[str], seed: int | None) -> Simulation:
    path = Path(source)
    if path.suffix or path.is_file():
        parsed = read(path)
    else:
        data = {"name": path.name, "inputs": {"simulate": source}}
        parsed = yaml.Parsed("", data, {("inputs",): "grnflow simulate:"})
    inputs = parsed.data.get("inputs")
    if not (isinstance(inputs, dict) and inputs.get("simulate")):
        raise UserError(f"{source} has no inputs.simulate. Name a simulator, such as syntren.")
    keys = ("version", "name", "seed", "inputs", "compute")
    parsed.data = {key: parsed.data.get(key) for key in keys}
    for override in overrides:
        is_whole = override.startswith(("inputs.", "compute.", "seed=")) or "=" not in override
        apply_override(parsed, override if is_whole else f"inputs.simulate.{override}")
    if seed is not None:
        parsed.data["seed"] = seed
    return validate(Simulation, parsed, path.parent)


def _write(dataset: Dataset, folder: Path) -> None:
    write_matrix(dataset, folder / "expression.tsv")
    for stem, table in ("gold", dataset.true_edges), ("genes", dataset.gene_facts):
        if table is not None:
            write_table(table, folder / f"{stem}.tsv")
    for name, genes in dataset.gene_sets.items():
        if len(genes):
            write_table(pd.DataFrame({"gene": genes}), folder / f"{name}.txt", header=False)
