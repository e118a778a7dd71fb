"""Tables as TSV files, in which text stays text."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grnflow.core.cells import guard, unguard
from grnflow.core.dataset import Dataset
from grnflow.outputs.columns import meanings, symbol_columns
from grnflow.result import Result
from grnflow.stats.arrays import blocks
from grnflow.stats.rows import row_blocks

COLUMN_TYPES = "columns.json"
MEANINGS = "meanings"
ACTIVITIES, ACTIVITY_DECIMALS = "activities", 3
_BLOCK_CELLS = 200_000
_DTYPES = {"text": str, "boolean": bool, "integer": "Int64", "number": float}


def write_table(
    table: pd.DataFrame,
    path: Path,
    separator: str = "\t",
    header: bool = True,
    digits: int | None = 7,
) -> None:
    """Write a table without its index. `digits=None` keeps every digit."""
    with path.open("w", encoding="utf-8", newline="") as file:
        if header:
            print(*map(_text_format(separator), table.columns), sep=separator, file=file)
        for rows in blocks(len(table), _BLOCK_CELLS // max(1, table.shape[1])):
            file.write(_lines(table.iloc[rows], separator, digits))


def _lines(table: pd.DataFrame, separator: str, digits: int | None) -> str:
    """All rows are formatted in one operation, which is several times quicker than `to_csv`."""
    fields, cells = [], [None] * table.size
    for place, (_, column) in enumerate(table.items()):
        field, cells[place :: table.shape[1]] = _cells(column, separator, digits)
        fields.append(field)
    return (separator.join(fields) + "\n") * len(table) % tuple(cells)


def _text_format(separator: str) -> Callable[[object], str]:
    special = re.compile(f'[{separator}"\r\n]')

    def text(value: object) -> str:
        cell = guard(str(value))
        return '"' + cell.replace('"', '""') + '"' if special.search(cell) else cell

    return text


def _cells(column: pd.Series, separator: str, digits: int | None) -> tuple[str, list[Any]]:
    """A `%` field, and what fills it in each row."""
    kind, number = _type_of(column), f"%.{digits}g"
    if kind == "number" and digits and not column.hasnans:
        return number, (column + 0).tolist()  # no minus before a zero
    if kind == "text" and _stand_as_they_are(cells := column.tolist(), separator):
        return "%s", cells
    formats: dict[str, Callable[[Any], str]] = {
        "text": _text_format(separator),
        "boolean": lambda flag: "true" if flag else "false",
        "integer": str,
        "number": number.__mod__ if digits else lambda x: repr(x).removesuffix(".0"),
    }
    codes, values = pd.factorize(column)
    texts = [*map(formats[kind], values.tolist()), ""]  # the code of a gap is -1
    return "%s", np.array(texts, dtype=object)[codes].tolist()


def _stand_as_they_are(cells: list[Any], separator: str) -> bool:
    """Whether all are texts that need neither quotes nor a guard."""
    distinct = set(cells)
    if not all(isinstance(cell, str) for cell in distinct):
        return False
    return not re.search(f"[{separator}\"\r\n]|\0['=+@\t-]", "\0".join(["", *distinct]))


def write_matrix(dataset: Dataset, path: Path) -> None:
    """Write a data set's values with every digit, genes in rows."""
    values = dataset.values if isinstance(dataset.values, np.ndarray) else dataset.values.toarray()
    table = pd.DataFrame(values, columns=dataset.samples)
    table.insert(0, "gene", dataset.genes, allow_duplicates=True)
    write_table(table, path, digits=None)


def write_tables(result: Result, folder: Path) -> None:
    """Write a result's tables, and their columns' types, so that they read back as they were.

    The meanings have a file of their own: readers take every key of `COLUMN_TYPES` for a table or a
    column, and every value for a type.
    """
    tables = {
        "edges": result.edges,
        "nodes": result.nodes,
        "regulators": result.regulators,
        "ranking": result.best_pairs(result.recipe.ranking_rows),
        "genes": result.genes,
        "leads": result.leads,
        "samples": result.samples,
        **result.interpreted,
        **result.tables,
    }
    types, explained = {}, []
    for stem, table in tables.items():
        symbols = symbol_columns(result, stem, table)
        for name, meaning in meanings(result, stem, table).items():
            explained += [
                (stem, name, *row) for row in [("", meaning.text), *meaning.values.items()]
            ]
        explained += [(stem, name, "", "The same genes by symbol.") for name in symbols]
        table = table.assign(**symbols)
        write_table(table, folder / f"{stem}.tsv")
        types[stem] = {name: _type_of(column) for name, column in table.items()}
    (folder / COLUMN_TYPES).write_text(json.dumps(types, indent=1), encoding="utf-8")
    if ACTIVITIES not in tables:  # a plugin may have had a table of this name first
        _write_activities(result.activities, folder / f"{ACTIVITIES}.tsv")
    if MEANINGS not in tables:
        glossary = pd.DataFrame(explained, columns=["table", "column", "value", "meaning"])
        write_table(glossary, folder / f"{MEANINGS}.tsv")


def _write_activities(table: pd.DataFrame, path: Path) -> None:
    """A matrix, and perhaps a vast one: so it has few digits, and is not among the `COLUMN_TYPES`,
    whose tables are all read when a result is opened."""
    text, values = _text_format("\t"), table.to_numpy()
    with path.open("w", encoding="utf-8", newline="") as file:
        print(table.index.name, *map(text, table.columns), sep="\t", file=file)
        for part in row_blocks(values):  # each distinct number is formatted once
            codes, numbers = pd.factorize(values[part].round(ACTIVITY_DECIMALS).ravel())
            cells = np.array([*(f"{n:.{ACTIVITY_DECIMALS}f}" for n in numbers), ""], object)
            for name, row in zip(
                table.index[part], codes.reshape(-1, values.shape[1]), strict=True
            ):
                print(text(name), "\t".join(cells[row].tolist()), sep="\t", file=file)


def read_activities(folder: Path) -> pd.DataFrame:
    """With its labels as they are in the file."""
    path = folder / f"{ACTIVITIES}.tsv"
    table = pd.read_table(path, converters={0: str})
    return table.set_index(table.columns[0]).astype(float)


def read_tables(folder: Path) -> dict[str, pd.DataFrame]:
    """The tables that `write_tables` wrote, by stem."""
    columns = json.loads((folder / COLUMN_TYPES).read_bytes())
    return {stem: read_table(folder / f"{stem}.tsv", types) for stem, types in columns.items()}


def read_table(path: Path, types: dict[str, str]) -> pd.DataFrame:
    """One table, given its entry in `columns.json`."""
    table = pd.read_csv(
        path,
        sep="\t",
        dtype={name: _DTYPES[kind] for name, kind in types.items()},
        keep_default_na=False,
        na_values={name: [""] for name, kind in types.items() if kind != "text"},
    )
    texts = [name for name in table if types.get(name) == "text"]
    return table.assign(**{name: table[name].map(unguard) for name in texts})


def _type_of(column: pd.Series) -> str:
    return {"b": "boolean", "i": "integer", "u": "integer", "f": "number"}.get(
        column.dtype.kind, "text"
    )
