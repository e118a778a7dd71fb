"""Edges as a matrix: regulators along one side, targets along the other, and 0 for no edge."""

import numpy as np
import pandas as pd

from grnflow.core.numbers import MISSING, is_number
from grnflow.errors import UserError, counted
from grnflow.inputs.edges.ends import Clues
from grnflow.inputs.edges.vocabulary import end_of, marks
from grnflow.inputs.readers.layout import Layout
from grnflow.inputs.readers.values import find_decimal, read_values
from grnflow.inputs.tables.cells import label
from grnflow.inputs.tables.grid import Grid
from grnflow.recipe.genes import EdgeFile
from grnflow.stats.arrays import Mask

_HEADER_ROWS = 20
_SIDES = ("rows", "columns")


def read_matrix(grid: Grid, file: EdgeFile, clues: Clues) -> pd.DataFrame | None:
    """The cells that are not zero, as a list of edges; or None if the table is no matrix."""
    if (layout := _layout(grid, file, clues)) is None:
        return None
    values, texts = read_values(grid, layout, find_decimal(grid, layout))
    names = texts[0].to_numpy(object), np.array(layout.headings, dtype=object)[layout.values]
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
    """A matrix has one column of labels, and only numbers beside it, under a row of genes."""
    sample = grid.sample(len(grid.rows) // 2)
    cells = {cell for row in sample for cell in row[1:]} - MISSING
    if not all(map(is_number, cells)) or {file.source, file.target} - {None, *_SIDES}:
        return None
    width = max(map(len, sample))
    for top in range(min(len(grid.rows) - 1, _HEADER_ROWS)):
        header = [label(cell) for cell in grid.cells(top)]
        if 2 * sum(map(bool, header)) >= max(width, 4):
            break
    else:
        return None
    if header[0] and len(header) < width and any(len(row) == width and row[-1] for row in sample):
        header = ["", *header]  # as R writes it
    columns = [at for at, name in enumerate(header) if at and name]
    names = [header[at] for at in columns]
    are_genes = 2 * sum(bool(clues.gene(name)) for name in names) > len(names)
    are_headings = any(
        end_of(name) or marks(name, "weight") or marks(name, "lowest") for name in names
    )
    if any(map(is_number, names)):  # a list of Entrez ids has numbers here too
        is_matrix = len(names) > 3 and all(map(str.isdigit, names)) and not is_number(header[0])
    else:
        is_matrix = are_genes or (len(names) > 2 and not are_headings)
    if not (is_matrix or file.source or file.target):
        return None
    rows = list(range(top + 1, len(grid.rows)))
    padded = [row + [""] * (len(header) - len(row)) for row in grid.sample(top + 1)]
    return Layout(header, rows, 0, columns, [], padded, [0])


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
