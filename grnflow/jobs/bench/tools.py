"""Other tools in a benchmark: the matrices that they are given, and the lists that they return."""

from pathlib import Path

import numpy as np
import pandas as pd

from grnflow import pipeline
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.network import edge_table
from grnflow.core.study import Study
from grnflow.errors import UserError, some
from grnflow.inputs.edges import ENDS, EdgeList, read_edges
from grnflow.jobs.bench.grid import Cell, Grid
from grnflow.jobs.edge_lists import Universe, listed_network
from grnflow.outputs.tables import write_matrix, write_table
from grnflow.recipe.benchmark import Tool
from grnflow.recipe.genes import EdgeFile
from grnflow.recipe.model import Recipe
from grnflow.result import Result


def write_data(grid: Grid, folder: Path) -> None:
    """A folder for each replicate, with what the first engine sees; and an index of them."""
    index = []
    for place, (dataset, values) in enumerate(grid.points):
        for number in range(1, grid.benchmark.replicates_of(dataset) + 1):
            cell = Cell(place, number, grid.entries(place)[0])
            replicate = grid.replicate(place, number)
            recipe, name = grid.recipe(cell, replicate), grid.data_name(place, number)
            study = pipeline.make_study(grid.dataset(cell, replicate), recipe, Audit())
            _write(study, folder / name)
            index.append({"folder": name, "dataset": dataset.name, **values, "replicate": number})
    write_table(pd.DataFrame(index), folder / "index.tsv")


def _write(study: Study, folder: Path) -> None:
    expression, genes = study.expression, study.expression.genes
    rows, columns = np.argsort(genes), np.argsort(expression.samples)
    folder.mkdir(parents=True)
    values = study.measured(genes[rows].tolist())[:, columns]
    write_matrix(
        Dataset(values, genes[rows], expression.samples[columns]), folder / "expression.tsv"
    )
    for stem, role in ("sources", study.roles.sources), ("targets", study.roles.targets):
        write_table(pd.DataFrame(np.sort(genes[role])), folder / f"{stem}.txt", header=False)
    if (sheet := study.sample_sheet) is not None:
        table = sheet.iloc[columns].reset_index(names="sample", allow_duplicates=True)
        write_table(table, folder / "samples.tsv")
    if (edges := study.truth.edges) is not None:
        write_table(pd.DataFrame(genes[edges], columns=ENDS).sort_values(ENDS), folder / "gold.tsv")


def tool_result(tool: Tool, name: str, recipe: Recipe, study: Study) -> Result:
    """The tool's list for the matrix of this name, scored on the study's pairs."""
    paths = list(tool.folder.glob(f"{name}.*"))
    if len(paths) != 1:
        holds = f"has {some(path.name for path in paths)}" if paths else f"has no {name}.tsv"
        raise UserError(
            f"The folder {tool.folder.name} {holds}. It needs one list for each matrix."
        )
    genes, audit = study.expression.genes, Audit()
    listed, universe = EdgeList(edge_table()[ENDS]), Universe([genes])
    if paths[0].stat().st_size:  # some tools write nothing for no edges
        sources = genes[study.roles.sources].tolist()
        listed = read_edges(EdgeFile(path=paths[0]), audit, universe.matcher, sources)
    if not tool.rank_by and not listed.lowest_first and np.any(listed.table.get("weight", 0) < 0):
        raise UserError(
            f"{paths[0].name} has negative scores. Give this tool rank_by: absolute if they mean "
            "repression, or else rank_by: highest."
        )
    network = listed_network(listed, paths[0].name, tool, study.roles, universe, audit)
    if len(listed.table) and network.edges.empty:
        raise UserError(f"{paths[0].name}: none of its edges joins a source to a target of {name}.")
    return pipeline.scored(recipe, study, network, audit)
