"""Edges as a matrix: regulators along one side, targets along the other, and 0 for no edge."""

from dataclasses import replace

import numpy as np
import pandas as pd

from grnflow.core.numbers import is_number
from grnflow.errors import UserError, counted
from grnflow.inputs.edges.ends import Clues
from grnflow.inputs.edges.vocabulary import end_of, marks
from grnflow.inputs.readers.conventions import SUMMARY_ROW
from grnflow.inputs.readers.layout import Layout, find_layout, numeric_columns
from grnflow.inputs.readers.values import find_decimal, read_values
from grnflow.inputs.tables.grid import Grid
from grnflow.recipe.genes import EdgeFile
from grnflow.recipe.layout import MatrixLayout
from grnflow.stats.arrays import Mask

_SIDES = ("rows", "columns")


def read_matrix(grid: Grid, file: EdgeFile, clues: Clues) -> pd.DataFrame | None:
    """The cells that are not zero, as a list of edges; or None if the table is no matrix."""
    if (layout := _layout(grid, file, clues)) is None:
        return None
    values, texts = read_values(grid, layout, find_decimal(grid, layout))
    rows = texts[layout.ids].to_numpy(object)
    is_gene = np.array([bool(name) and not SUMMARY_ROW.fullmatch(name) for name in rows])
    names = rows[is_gene], np.array(layout.headings, dtype=object)[layout.values]
    values = values[is_gene]
    is_edge = np.abs(values) > 0
    side = _side_of_sources(grid, file, names, is_edge, clues)
    places = np.nonzero(is_edge)
    weights = values[places].astype(float)
    table = pd.DataFrame(
        {"source": names[side][places[side]], "target": names[1 - side][places[1 - side]]}
    )
    message = f"a matrix of {counted(len(table), 'edge')}, with the sources in its {_SIDES[side]}"
    clues.audit.note("input", f"{grid.name}: {message}.")
    if np.all(np.abs(weights) == 1):
        return table.assign(sign=weights.astype(np.int8)) if (weights < 0).any() else table
    return table.assign(weight=weights)


def _layout(grid: Grid, file: EdgeFile, clues: Clues) -> Layout | None:
    """A matrix has genes over its columns of numbers; or else many names, and just one of text."""
    sample = grid.sample(len(grid.rows) // 2)
    numeric = numeric_columns(sample)
    if len(numeric) < 2 or {file.source, file.target} - {None, *_SIDES}:
        return None
    layout = find_layout(grid, MatrixLayout.model_construct())
    columns = [
        at
        for at in sorted(numeric)
        if at not in layout.labels and any(layout.headings[at : at + 1])
    ]
    names = [layout.headings[at] for at in columns]
    is_list = len(layout.labels) > 1 or any(
        end_of(name) or marks(name, "weight") or marks(name, "lowest") for name in names
    )
    are_genes = 2 * sum(bool(clues.gene(name)) for name in names) > len(names) > 1
    if any(map(is_number, names)):  # the first line of a list of Entrez ids
        are_genes, is_list = are_genes and len(names) > 3, True
    if not (are_genes or (len(names) > 2 and not is_list) or file.source or file.target):
        return None
    if layout.ids is None:
        raise UserError(f"{grid.name} is a matrix of edges, but no column names its rows.")
    return replace(layout, values=columns, notes=[])


def _side_of_sources(
    grid: Grid, file: EdgeFile, names: tuple[np.ndarray, np.ndarray], is_edge: Mask, clues: Clues
) -> int:
    """0 for rows, 1 for columns: where the recipe's sources are, or else the side with fewer."""
    if file.source or file.target:
        return _SIDES.index(file.source) if file.source else 1 - _SIDES.index(str(file.target))
    if not is_edge.any():
        raise UserError(f"{grid.name} is a matrix of edges, but every cell is 0.")
    linked = [names[side][is_edge.any(axis=1 - side)] for side in (0, 1)]
    in_rows, in_columns = map(clues.share_of_sources, linked)
    if max(in_rows, in_columns) > 1.5 * min(in_rows, in_columns):
        return int(in_columns > in_rows)
    side = int(len(linked[1]) < len(linked[0]))
    if 2 * len(linked[side]) > len(linked[1 - side]):
        message = (
            f"{grid.name}: little shows which side holds the regulators. If it is not the "
            f"{_SIDES[side]}, write {{path: {file.label}, source: {_SIDES[1 - side]}}}."
        )
        clues.audit.warn("input", message)
    return side
