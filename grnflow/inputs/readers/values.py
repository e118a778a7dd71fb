"""The labels and numbers of a table whose layout is known, or the first cell at fault."""

from typing import NoReturn

import numpy as np
import pandas as pd

from grnflow.core.numbers import MISSING, Decimal, decimal_mark, number
from grnflow.errors import UserError
from grnflow.inputs.readers.layout import Layout
from grnflow.inputs.tables.cells import label
from grnflow.inputs.tables.grid import Grid
from grnflow.stats.arrays import Floats


def find_decimal(grid: Grid, layout: Layout) -> Decimal:
    """The decimal mark, if the numbers settle it."""
    cells = [row[at] for row in layout.sample for at in layout.values[:200]]
    if mark := decimal_mark(cells):
        return mark
    example = next(cell for cell in cells if "." in cell or "," in cell)
    raise UserError(
        f"{grid.name}: the mark in numbers such as {example} may be a decimal mark or may group "
        f"thousands. Say which is the decimal mark: {{path: ..., decimal: point}}, or comma."
    )


def read_values(grid: Grid, layout: Layout, decimal: Decimal) -> tuple[Floats, pd.DataFrame]:
    """The value columns as numbers, and the id and note columns as text."""
    values, texts, unread = read_leniently(grid, layout, decimal)
    refuse_unread(grid, layout, unread)
    return values, texts


def read_leniently(
    grid: Grid, layout: Layout, decimal: Decimal
) -> tuple[Floats, pd.DataFrame, dict[int, list[int]]]:
    """The same, with NaN for cells that are no numbers, and the rows of those by column."""
    texts = layout.notes if layout.ids is None else [layout.ids, *layout.notes]
    frame = grid.parse(
        layout.rows,
        converters={str(at): _kept for at in texts},
        na_values=list(MISSING),
        decimal="." if decimal == "point" else ",",
    )
    _check_widths(grid, layout, frame)
    labels = frame.reindex(columns=texts, fill_value="").map(label).astype(object)
    for at in set(frame) - set(layout.values):
        del frame[at]  # in place: choosing the others would copy them
    unread = {}
    for at, kind in frame.dtypes.items():
        if kind.kind not in "fiu":
            numbers = [number(cell, decimal) for cell in frame[at].tolist()]
            if None in numbers:
                unread[at] = [row for row, value in enumerate(numbers) if value is None]
            frame[at] = np.array(numbers, dtype=float)
    return frame.to_numpy(), labels, unread


def refuse_unread(grid: Grid, layout: Layout, unread: dict[int, list[int]]) -> None:
    for at in layout.values:
        if at in unread:
            _refuse_cell(grid, layout, unread[at][0], at)


def _kept(cell: str) -> str:
    """A trailing space, until `label` trims it, stops pandas from taking the gene NA for a gap."""
    return cell + " "


def _check_widths(grid: Grid, layout: Layout, frame: pd.DataFrame) -> None:
    """Refuse a row that stops short of the last value, or runs past the header."""
    needed, width = max(layout.values) + 1, len(layout.headings)
    doubtful = frame.reindex(columns=[needed - 1]).isna().any(axis=1)
    doubtful |= frame.iloc[:, width:].notna().any(axis=1)
    for position in np.flatnonzero(doubtful):
        row = layout.rows[position]
        cells = grid.cells(row)
        # A remark beside the table is harmless; a number there means that the row has slipped.
        slipped = any(cell and number(cell, "point") is not None for cell in cells[width:])
        if len(cells) < needed or slipped:
            raise UserError(
                f"{grid.name}, line {grid.lines[row]} ({cells[0]:.40}) has {len(cells):,} cells, "
                f"but the table has {width:,} columns. Mend or remove that line; if it is the "
                "last, the file may be truncated."
            )


def _refuse_cell(grid: Grid, layout: Layout, position: int, column: int) -> NoReturn:
    row = layout.rows[position]
    cells = grid.cells(row)
    owner = "" if layout.ids is None else f" ({cells[layout.ids]})"
    raise UserError(
        f"{grid.name}, line {grid.lines[row]}{owner}, column "
        f"{layout.headings[column] or column + 1}: {cells[column]!r:.40} is not a number. "
        "Correct it, or write NA for a missing value."
    )
