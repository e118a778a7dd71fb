"""Tables of edges: gold standards, priors, and the networks that other tools write."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.conditions import NO, YES
from grnflow.core.numbers import MISSING, decimal_mark, number
from grnflow.core.sif import parse_sif
from grnflow.errors import UserError, counted
from grnflow.inputs.edges.columns import Columns, find_columns
from grnflow.inputs.edges.ends import Clues
from grnflow.inputs.edges.matrix import read_matrix
from grnflow.inputs.edges.vocabulary import SIGNS
from grnflow.inputs.ids import IdMatcher
from grnflow.inputs.readers.conventions import SUMMARY_ROW
from grnflow.inputs.tables.cells import label
from grnflow.inputs.tables.grid import Grid, labels, read_grid
from grnflow.inputs.tables.text import read_text
from grnflow.recipe.genes import EdgeFile

ENDS = ["source", "target"]


@dataclass(frozen=True)
class EdgeList:
    table: pd.DataFrame
    """The lines in their order: `source` and `target`, with `weight`, `sign` and `directed` where
    the file has them. A sign is 1, -1, or 0 if unknown."""
    lowest_first: bool = False
    """Whether the weights are p-values or ranks."""

    def distinct(self) -> pd.DataFrame:
        """Each edge once, with its strength as its weight. Signs that disagree are unknown."""
        table = self.table
        if "weight" in table:
            weights = table["weight"].abs()
            if not self.lowest_first:
                table = table.assign(weight=weights)[weights > 0]
            elif weights.max() <= 1:
                table = table.assign(weight=-np.log10(weights.clip(lower=1e-300)))
            else:
                table = table.assign(weight=weights.max() + 1 - weights)
        is_repeat = table.duplicated(ENDS)
        if is_repeat.any():
            edges = table.groupby(ENDS, sort=False)
            if "weight" in table:
                table = table.assign(weight=edges["weight"].transform("max"))
            if "sign" in table:
                signs = edges["sign"]
                table = table.assign(sign=np.sign(signs.transform("max") + signs.transform("min")))
        return table[~is_repeat].reset_index(drop=True)


def read_edges(
    file: EdgeFile, audit: Audit, genes: IdMatcher | None = None, sources: Collection[str] = ()
) -> EdgeList:
    """The edges of a list, a matrix or a SIF file, without those that it marks as false.

    The known `genes`, and the `sources` among them, show which columns are the two ends.
    """
    clues = Clues(genes or IdMatcher([]), frozenset(sources), audit)
    if ".sif" in file.label.lower() and not (file.source or file.target or file.weight):
        edges = EdgeList(_read_sif(file))
    else:
        grid = read_grid(file)
        if (table := read_matrix(grid, file, clues)) is not None:
            edges = EdgeList(table)
        else:
            columns = find_columns(grid, file, clues)
            edges = EdgeList(_read_list(grid, columns, audit), columns.lowest_first)
    if repeats := int(edges.table.duplicated(ENDS).sum()):
        message = f"{file.label}: left out {counted(repeats, 'repeated line')}."
        audit.note("input", message, repeats=repeats)
    return EdgeList(_with_signs(edges.table), edges.lowest_first)


def _read_sif(file: EdgeFile) -> pd.DataFrame:
    text, _ = read_text(file)
    try:
        table = parse_sif(text)
    except UserError as error:
        raise UserError(f"{file.label}: {error}") from None
    return table[ENDS].map(label).assign(sign=_signs(table["interaction"]))


def _read_list(grid: Grid, columns: Columns, audit: Audit) -> pd.DataFrame:
    places, rows = columns.places, range(columns.first_row, len(grid.rows))
    if not rows:
        return pd.DataFrame(columns=ENDS, dtype=object)
    kinds = {str(at): object for role, at in places.items() if role != "weight"}
    cells = grid.parse(rows, usecols=set(places.values()), dtype=kinds, na_filter=False)
    table = pd.DataFrame(
        {role: cells[at] if role == "weight" else labels(cells[at]) for role, at in places.items()}
    ).set_axis(rows)
    has_source, has_target = (table[end].to_numpy() != "" for end in ENDS)
    for row, source, target in table.loc[has_source != has_target, ENDS].itertuples():
        if not SUMMARY_ROW.fullmatch(source + target):
            raise UserError(f"{grid.name}, line {grid.lines[row]}: an edge needs two genes.")
    table = table[has_source & has_target]
    if "verdict" in table:
        is_false = _is_no(table.pop("verdict"))
        if is_false.any():
            message = f"{grid.name}: left out {counted(is_false.sum(), 'line')} marked as no edge."
            audit.note("input", message)
        table = table[~is_false]
    if "weight" in table:
        weights = _weights(table["weight"], grid)
        if gaps := int(weights.isna().sum()):
            message = (
                f"{grid.name}: {counted(gaps, 'line')} without a score, taken for the weakest."
            )
            audit.warn("input", message)
            weakest = weights.max() if columns.lowest_first else weights.abs().min()
            weights = weights.fillna(np.nan_to_num(weakest, nan=1))
        table = table.assign(weight=weights)
    if "sign" in table:
        table = table.assign(sign=_signs(table["sign"]))
    elif "activates" in table and "represses" in table:
        table = table.assign(sign=_is_yes(table["activates"]) - _is_yes(table["represses"]))
    table = table.drop(columns=["activates", "represses"], errors="ignore")
    if "directed" in table:
        table = table.assign(directed=~_is_no(table["directed"]))
    return table.reset_index(drop=True)


def _is_no(cells: pd.Series) -> pd.Series:
    return cells.isin([cell for cell in cells.unique() if cell.lower() in NO])


def _is_yes(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(YES).astype(np.int8)


def _signs(cells: pd.Series) -> pd.Series:
    def sign(cell: str) -> int:
        if (word := cell.lower()) in SIGNS:
            return SIGNS[word]
        return int(np.sign(np.nan_to_num(number(cell.replace(",", "."), "point") or 0)))

    return cells.map({cell: sign(cell) for cell in cells.unique()}).astype(np.int8)


def _with_signs(table: pd.DataFrame) -> pd.DataFrame:
    """The signs are in their own column, or else in the weights if some are negative."""
    if "sign" in table and not table["sign"].any():
        table = table.drop(columns="sign")
    if "sign" not in table and "weight" in table and (table["weight"] < 0).any():
        return table.assign(sign=np.sign(table["weight"]).astype(np.int8))
    return table


def _weights(cells: pd.Series, grid: Grid) -> pd.Series:
    weights = pd.to_numeric(cells, errors="coerce").astype(float)
    if (unread := cells[weights.isna()].astype(str)).size:
        decimal = decimal_mark(unread.iloc[:1000]) or "comma"
        weights[unread.index] = np.array([number(cell, decimal) for cell in unread], dtype=float)
        for row, cell in unread[weights[unread.index].isna()].items():
            if cell.strip() not in MISSING:
                raise UserError(
                    f"{grid.name}, line {grid.lines[row]}: the score {cell!r:.40} is not a "
                    "number. Correct it, or do without scores: {path: ..., weight: none}."
                )
    return weights
