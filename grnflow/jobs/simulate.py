"""`grnflow simulate`: a simulated matrix and its truth, as files that any tool can read."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from grnflow import pipeline
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.errors import UserError, counted
from grnflow.outputs.folder import Destination
from grnflow.outputs.records import LOCKS
from grnflow.outputs.tables import write_matrix, write_table
from grnflow.recipe import yaml
from grnflow.recipe.document import Document
from grnflow.recipe.inputs import Inputs
from grnflow.recipe.load import apply_override, read, validate
from grnflow.recipe.lock import check_files, locked
from grnflow.recipe.model import Recipe


class Simulation(Document):
    """The part of a recipe that fixes its simulated data."""

    inputs: Inputs


def write_simulation(
    source: str, overrides: Sequence[str], seed: int | None, output: Path | None, audit: Audit
) -> str:
    """Simulate a model, or what a recipe would, and say what was written."""
    path = Path(source)
    origin = path if path.suffix or path.is_file() else source
    simulation = _settings(origin, overrides, seed)
    folder = output or simulation.folder.with_name(f"{simulation.name}-data")
    destination = Destination.of("simulate", origin, simulation, folder)
    destination.check()
    check_files(simulation, Audit())
    dataset = pipeline.acquire(Recipe.model_construct(**dict(simulation)), Audit())
    with destination.draft(audit) as draft:
        _write(dataset, draft)
        lock = yaml.dump(locked(simulation, folder))
        (draft / LOCKS["simulate"]).write_text(lock, encoding="utf-8")
    size = f"{counted(len(dataset.genes), 'gene')} x {counted(len(dataset.samples), 'sample')}"
    return f"Wrote {size}, with the truth behind them, to {folder}"


def _settings(source: Path | str, overrides: Sequence[str], seed: int | None) -> Simulation:
    path = Path(source)
    if isinstance(source, Path):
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
    if (sheet := dataset.sample_sheet) is not None:
        write_table(
            sheet.set_axis(dataset.samples).reset_index(names="sample"), folder / "samples.tsv"
        )
    for name, genes in dataset.gene_sets.items():
        if len(genes):
            write_table(pd.DataFrame({"gene": genes}), folder / f"{name}.txt", header=False)
