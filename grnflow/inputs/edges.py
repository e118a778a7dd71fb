"""Edge lists: gold standards, and the networks that other tools write."""

import re

import numpy as np
import pandas as pd

from grnflow.core.numbers import decimal_mark, is_number, number
from grnflow.core.sif import parse_sif
from grnflow.errors import UserError
from grnflow.inputs.tables.cells import label
from grnflow.inputs.tables.grid import Grid, read_grid
from grnflow.inputs.tables.text import read_text
from grnflow.recipe.files import File

_HEADINGS = {
    "source": "source regulator regulatory tf transcriptionfactor from parent gene1 node1 genea",
    "target": "target regulated tg to child gene2 node2 geneb gene",
    "score": "score weight edgeweight importance mi confidence value edge label interaction",
    "directed": "directed",
}
"""The headings of each column, best first, as they read without case, spaces and `gene id`."""
_HEADER_ROWS = 20


def read_edges(file: File) -> pd.DataFrame:
    """The columns `source` and `target`, with `score` and `directed` where the file has them.

    Scores that are all 0 or 1 mark false and true edges, as in DREAM, and only the true are kept.
    """
    if ".sif" in file.label.lower():
        return _read_sif(file)
    grid = read_grid(file)
    cells = grid.texts()
    if cells.shape[1] < 2:
        raise UserError(f"{grid.name} has one column, but an edge needs a regulator and a target.")
    first, columns = _named_columns(cells) or _plain_columns(cells)
    edges = cells.iloc[first:, list(columns.values())].set_axis(list(columns), axis=1)
    ends = edges[["source", "target"]] != ""
    if len(halves := edges.index[ends["source"] != ends["target"]]):
        raise UserError(f"{grid.name}, line {grid.lines[halves[0]]}: an edge needs two genes.")
    edges = edges[ends["source"]]
    if "directed" in edges:
        edges = edges.assign(directed=~edges["directed"].str.lower().isin(["false", "0", "no"]))
    if "score" in edges:
        edges = edges.assign(score=_scores(edges["score"], grid))
        if edges["score"].isin([0, 1]).all() and len(edges) and "directed" not in edges:
            edges = edges[edges["score"] == 1].drop(columns="score")
    return edges.reset_index(drop=True)


def _read_sif(file: File) -> pd.DataFrame:
    text, _ = read_text(file)
    try:
        return parse_sif(text)[["source", "target"]].map(label)
    except UserError as error:
        raise UserError(f"{file.label}: {error}") from None


def _named_columns(cells: pd.DataFrame) -> tuple[int, dict[str, int]] | None:
    """The first row of edges and the position of each column, if a header names both ends."""
    for row, names in enumerate(cells.head(_HEADER_ROWS).to_numpy()):
        words = [re.sub(r"[\W_]", "", name.lower()) for name in names]
        words = [re.sub(r"(?<=.)(gene)?(id|name|symbol)?$", "", word) for word in words]
        columns = {
            role: words.index(found[0])
            for role, choices in _HEADINGS.items()
            if (found := [choice for choice in choices.split() if choice in words])
        }
        if {"source", "target"} <= set(columns) and not _recurs(names[columns["source"]], cells):
            if "score" in columns and not _is_numeric(cells.iloc[row + 1 :, columns["score"]]):
                del columns["score"]
            return row + 1, columns
    return None


def _plain_columns(cells: pd.DataFrame) -> tuple[int, dict[str, int]]:
    """Source, target and score; or source, kind of interaction and target."""
    filled = (cells.head(_HEADER_ROWS) != "").sum(axis=1).to_numpy()
    first = int(np.argmax(filled >= 2))  # below any title
    columns = {"source": 0, "target": 1}
    if cells.shape[1] > 2:
        source, middle, last = (cells.iloc[first:, at] for at in range(3))
        if _is_numeric(last.iloc[1:] if len(last) > 1 else last):
            return first + (not is_number(last.iloc[0])), columns | {"score": 2}
        is_sif = middle.nunique() <= 4 < last.nunique() and not middle.isin(source).any()
        columns["target"] = 2 if is_sif else 1
    return first, columns


def _recurs(name: str, cells: pd.DataFrame) -> bool:
    """A heading occurs once. In a network of Gene1, Gene2 and so on, a gene tends to recur."""
    return name[-1:].isdigit() and (cells == name).to_numpy().sum() > 1


def _is_numeric(cells: pd.Series) -> bool:
    some = cells.iloc[:: len(cells) // 100 + 1]
    return 2 * sum(map(is_number, some)) >= len(some)


def _scores(cells: pd.Series, grid: Grid) -> pd.Series:
    scores = pd.to_numeric(cells, errors="coerce").astype(float)
    if (unread := cells[scores.isna()]).size:
        decimal = decimal_mark(unread.iloc[:1000]) or "comma"
        scores[unread.index] = np.array([number(cell, decimal) for cell in unread], dtype=float)
    if len(bad := scores.index[scores.isna()]):
        raise UserError(
            f"{grid.name}, line {grid.lines[bad[0]]}: the score {cells[bad[0]]!r:.40} is not a "
            "number. Correct it, or remove the line."
        )
    return scores
