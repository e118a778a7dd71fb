"""A table that says something about known genes or samples, with one column that names them."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from grnflow.core.numbers import is_number
from grnflow.inputs.quoting import could_be_id
from grnflow.inputs.tables.cells import is_heading
from grnflow.inputs.tables.grid import Grid

_HEADER_ROWS = 20


@dataclass(frozen=True)
class Keyed:
    """The cells below the header, as text in numbered columns."""

    headings: list[str]
    """Empty where the table has no header."""
    body: pd.DataFrame
    key: int
    """The column that names the genes or samples."""

    def column(self, position: int) -> list[str]:
        return list(self.body[position])


def read_keyed(
    grid: Grid, knows: Callable[[str], object], column: str | None = None, numbered: bool = True
) -> Keyed:
    """Key a table by the given column, or else by the one with the most known names.

    Without `numbered`, a column that counts 1, 2, 3 is the key only if no other has a known name.
    """
    cells = grid.texts()
    cells.columns = range(cells.shape[1])
    known = [{cell for cell in cells[at].unique() if cell and knows(cell)} for at in cells]

    def fitness(at: int) -> tuple[bool, int, float]:
        may_key = bool(known[at]) and (numbered or not counts_up(cells[at]))
        return may_key, len(known[at]), 0 if any(known) else _share_of_ids(cells[at])

    key = max(range(len(known)), key=fitness)
    first_known = cells[key].isin(known[key]).to_numpy().argmax() if known[key] else 1
    header = _header(cells.iloc[: min(first_known, _HEADER_ROWS)].to_numpy().tolist(), key)
    body = cells.iloc[0 if header is None else header + 1 :]
    headings = [""] * cells.shape[1] if header is None else aligned(cells.iloc[header], body)
    return Keyed(headings, body, key if column is None else grid.column(column, headings))


def aligned(header: pd.Series, body: pd.DataFrame) -> list[str]:
    """The header over its columns. R writes none over its row names, so that it is a cell short."""
    names = list(header)
    if len(names) < 2 or names[-1] or not all(names[:-1]) or body.empty:
        return names
    first, second, last = (body.iloc[:, at] for at in (0, 1, -1))
    is_over_first = is_heading(names[0]) and not (counts_up(first) or first.equals(second))
    return names if is_over_first or 4 * (last != "").sum() < len(last) else ["", *names[:-1]]


def counts_up(cells: pd.Series) -> bool:
    """Whether a column numbers its rows, below what may be a heading."""
    return len(cells) > 1 and any(
        all(cell == str(number) for number, cell in enumerate(cells.iloc[1:], first))
        for first in (0, 1, 2)
    )


def _share_of_ids(cells: pd.Series) -> float:
    """Roughly, the share of a column that is distinct words."""
    ids = [cell for cell in cells.unique() if could_be_id(cell) and not is_number(cell)]
    return round(3 * len(ids) / len(cells))


def _header(rows: list[list[str]], key: int) -> int | None:
    """Of the rows above the first known name, the one that reads most like a header."""

    def likeness(row: list[str]) -> tuple[bool, int]:
        return bool(row[key] and (is_heading(row[key]) or not row[0])), len(set(row) - {""})

    best = max(range(len(rows)), key=lambda row: likeness(rows[row]), default=None)
    if best is None:
        return None
    # R heads a single column, beside its row names, with a single word. So does pandas, after
    # an empty cell.
    is_lone_word = len(rows) == 1 and len(rows[0]) == 2 and could_be_id(rows[0][0])
    is_over_values = best == len(rows) - 1 and len(rows[best]) == 2 and not rows[best][key]
    return best if likeness(rows[best]) > (False, 1) or is_lone_word or is_over_values else None
