"""Where a table's header, labels and values lie, judged from a sample of its rows."""

import re
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from grnflow.core.numbers import MISSING, is_number, number
from grnflow.errors import UserError
from grnflow.inputs.readers.headings import (
    annotations,
    is_about_samples,
    lesser_measures,
    summaries,
)
from grnflow.inputs.tables.cells import ID_HEADING, SAMPLE_HEADING, is_heading, label
from grnflow.inputs.tables.grid import Grid
from grnflow.recipe.layout import MatrixLayout

_CORNER = re.compile(
    r"X|V1|\.\.\.1|Unnamed: 0|index|Y?ORF|\D*(?<![a-z])(gene|id|ref)s?(?![a-z])\D*", re.IGNORECASE
)
"""What programs and people write over a first column of ids, beside the usual headings."""
_HEADER_ROWS = 100


@dataclass(frozen=True)
class Layout:
    """Rows and columns by position in the grid."""

    headings: list[str]
    """One for each column; all empty if there is no header."""
    rows: list[int]
    ids: int | None
    values: list[int]
    notes: list[int]
    """The other columns, which describe each row."""
    sample: list[list[str]]
    """A few of the rows, padded to the width of the header."""
    labels: list[int]
    """The columns that could name the rows, `ids` among them."""


def find_layout(grid: Grid, file: MatrixLayout) -> Layout:
    """Follow the recipe's `header`, `ids` and `columns`, and work out those that it leaves open."""
    sample = grid.sample(len(grid.rows) // 2)
    if not (numeric := numeric_columns(sample)) and len(grid.rows) > 1:
        raise UserError(
            f"{grid.name} has no columns of numbers, so it is not an expression matrix. "
            f"Line {grid.lines[-1]} reads {grid.rows[-1]!r:.80}."
        )
    header = _find_header(grid, numeric, sample) if file.header is None else _row_at(grid, file)
    rows = _body(grid, header, numeric)
    if not rows or not numeric:
        raise UserError(f"{grid.name} has a header and no rows of data below it.")
    sample = grid.sample(rows[0], rows[-1] + 1)
    headings = _headings(grid.cells(header) if header is not None else [], sample)
    sample = [row + [""] * (len(headings) - len(row)) for row in sample]
    columns = [list(cells) for cells in zip(*sample, strict=False)]
    numeric = numeric_columns(sample)
    labels = [at for at in range(len(headings)) if _holds_labels(at, headings, columns, numeric)]
    if file.ids:
        ids: int | None = grid.column(file.ids, headings)
    else:
        ids = max(labels, key=lambda at: _fitness_as_ids(headings[at], columns[at]), default=None)
    if file.columns:
        values = sorted({grid.column(choice, headings) for choice in file.columns})
    else:
        aside = annotations(headings)
        values = [
            at
            for at, name in enumerate(headings)
            if at != ids and at not in labels and name not in aside and (name or at in numeric)
        ]
        names = [headings[at] for at in values]
        aside = lesser_measures(names) | summaries(names)
        values = [at for at in values if headings[at] not in aside]
    used = {ids, *values}
    notes = [at for at, name in enumerate(headings) if at not in used and (name or at in labels)]
    return Layout(headings, rows, ids, values, notes, sample, labels)


def numeric_columns(sample: list[list[str]]) -> set[int]:
    """The columns with more numbers than words."""
    numeric = set()
    for at, cells in enumerate(zip_longest(*sample, fillvalue="")):
        excess, left = 0, len(cells)
        for cell in cells:
            excess += 1 if is_number(cell) else -(cell not in MISSING)
            if excess > (left := left - 1):
                numeric.add(at)
                break
    return numeric


def _over(numeric: set[int], row: list[str]) -> list[str]:
    """The filled cells of a row that lie in the numeric columns."""
    return [cell for at, cell in enumerate(row) if cell and at in numeric]


def _find_header(grid: Grid, numeric: set[int], sample: list[list[str]]) -> int | None:
    """The row with the most different names above the numbers; or a row of numbered samples."""
    best, most = None, len(numeric) / 2
    for row in range(min(len(grid.rows), _HEADER_ROWS)):
        cells = grid.cells(row)
        names = _over(numeric, cells)
        if 2 * sum(map(is_number, names)) > len(numeric):
            is_named = best is not None and most >= len(numeric) - 1
            return row if not is_named and _numbers_its_columns(cells, names, sample) else best
        if len(set(names)) > most or (best is None and len(names) > most):
            best, most = row, len(set(names))
        elif len(set(names)) == most and cells[0] and ID_HEADING.fullmatch(cells[0]):
            best = row
    return best


def _numbers_its_columns(cells: list[str], names: list[str], sample: list[list[str]]) -> bool:
    """Whether a row of numbers is a header, such as `gene 0 2 4` or a row of Entrez ids."""
    if _is_corner(cells[0]) or len(cells) < len(sample[-1]) or not all(map(is_number, names)):
        return True
    fractions = any(is_number(cell) and not cell.isdigit() for cell in sample[-1])
    whole = len(set(names)) == len(names) > 3 and all(map(str.isdigit, names))
    return whole and (fractions or names == sorted(names, key=int))


def _row_at(grid: Grid, file: MatrixLayout) -> int | None:
    if file.header and file.header not in grid.lines:
        raise UserError(f"{grid.name}: header is {file.header}, but that line holds no row.")
    return grid.lines.index(file.header) if file.header else None


def _body(grid: Grid, header: int | None, numeric: set[int]) -> list[int]:
    """The rows below the header, less any of units or groups above them, and footnotes below."""
    first = 0 if header is None else header + 1
    while first < len(grid.rows):
        cells = grid.cells(first)
        filled = _over(numeric, cells)
        is_unmeasured_gene = header is not None and cells[0] and set(filled) <= MISSING
        if is_unmeasured_gene or any(map(is_number, filled)):
            break
        first += 1
    end = len(grid.rows)
    while end > first and _is_footnote(grid.cells(end - 1), numeric):
        end -= 1
    return list(range(first, end))


def _is_footnote(cells: list[str], numeric: set[int]) -> bool:
    return " " in cells[0] and not any(is_number(c) or c in MISSING for c in _over(numeric, cells))


def _headings(header: list[str], sample: list[list[str]]) -> list[str]:
    """The header over its columns. R leaves out the first cell, and Excel then pads the last."""

    def filled(row: list[str]) -> int:
        return max((at + 1 for at, cell in enumerate(row) if cell), default=0)

    width = sorted(map(filled, sample))[len(sample) * 3 // 4]
    row = max(sample, key=filled)
    if header and header[0] and filled(header) == width - 1 > 0:
        # Without the shift, a column of numbers would have no name.
        is_unnamed = is_number(row[width - 1]) or len(header) < len(row)
        if is_unnamed and not (is_heading(header[0]) and is_number(row[1])):
            header = ["", *header]
    names = [label(cell) for cell in header[: filled(header)]]
    return names + [""] * (width - len(names))


def _is_corner(cell: str) -> bool:
    return is_heading(cell) or bool(_CORNER.fullmatch(cell))


def _holds_labels(
    at: int, headings: list[str], columns: list[list[str]], numeric: set[int]
) -> bool:
    """Text is a label, and so are whole numbers under a heading such as `Entrez ID`."""
    heading, cells = headings[at], set(columns[at]) - MISSING
    if at in numeric and is_about_samples(heading) and not _is_corner(heading):
        return heading.lower() in ("no.", "#") and at == 0
    if at not in numeric:
        return bool(cells)
    are_whole = all(_is_whole(cell) or not is_number(cell) for cell in cells)
    if at > 0:  # where TF is transferrin
        return are_whole and heading.upper() not in ("", "TF") and is_heading(heading)
    if are_whole:
        return _is_corner(heading) or _counts_rows(columns[0]) or _are_times(columns[0])
    is_named = not heading or SAMPLE_HEADING.fullmatch(heading) or _are_times(columns[0])
    return any(headings) and bool(is_named)


def _is_whole(cell: str) -> bool:
    return cell.removesuffix(".0").isdigit()


def _counts_rows(cells: list[str]) -> bool:
    """Whether a sampled column rises evenly from 0 or 1, as row numbers do."""
    if len(cells) < 4 or cells[0] not in ("0", "1") or not all(map(str.isdigit, cells)):
        return False
    steps = [int(after) - int(before) for before, after in pairwise(cells)]
    return min(steps) > 0 and max(steps) - min(steps) <= 1


def _are_times(cells: list[str]) -> bool:
    """Whether a sampled column rises from 0 at every step, as no measurement does."""
    times = [number(cell, "point") or 0 for cell in cells]
    return len(times) > 4 and times[0] == 0 and all(a < b for a, b in pairwise(times))


def _fitness_as_ids(heading: str, cells: list[str]) -> tuple[bool, ...]:
    """The leftmost column wins among those that tell rows apart and are headed like ids."""
    distinct = 2 * len(set(cells) - MISSING) > len(cells)
    is_prose = 2 * sum(" " in cell for cell in cells) > len(cells)
    return distinct, not _counts_rows(cells), not is_prose, is_heading(heading)
