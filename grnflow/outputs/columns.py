"""What a result's columns hold: their meanings, and which of them name genes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from grnflow.core.meanings import BY_EDGES, COMMON, Meaning, meaning_of
from grnflow.core.rivals import SEPARATOR
from grnflow.result import Result

GENE_LISTS = ("rivals", "genes", "perturbed")
"""Columns with several genes in a cell."""
_GENES = ("gene", "source", "target")
_OF_SAMPLES = ("samples", "components")


def meanings(result: Result, stem: str, table: pd.DataFrame) -> dict[str, Meaning]:
    """Of each column. A plugin's may be empty."""
    own = result.recipe.engine.column_meanings(result.recipe.significance)
    declared = own, BY_EDGES if result.network.regulators is None else {}, COMMON
    return {name: meaning_of(stem, str(name), *declared) for name in table}


def gene_columns(stem: str, table: pd.DataFrame, genes: pd.Index) -> list[str]:
    """The columns that hold nothing but gene ids, or blanks."""

    def holds_genes(name: str) -> bool:
        ids = pd.Index(table[name].unique()).dropna().drop("", errors="ignore")
        return bool(len(ids) or name in _GENES) and bool((genes.get_indexer(ids) >= 0).all())

    texts = [] if stem in _OF_SAMPLES else _texts(table)
    return [name for name in texts if name not in GENE_LISTS and holds_genes(name)]


def gene_list_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in _texts(table) if name in GENE_LISTS]


def split_genes(cell: object, genes: Mapping[str, object]) -> list[str]:
    """The ids in a cell. An id may itself hold the separator."""
    parts = cell.split(SEPARATOR) if cell and isinstance(cell, str) else []
    if all(map(genes.__contains__, parts)):
        return parts
    ids = parts[:1]
    for part in parts[1:]:
        ids[-1:] = [ids[-1], part] if ids[-1] in genes else [ids[-1] + SEPARATOR + part]
    return ids


def symbol_columns(result: Result, stem: str, table: pd.DataFrame) -> dict[str, pd.Series]:
    """`source_symbol` for `source`, and so on; none if no gene has a symbol."""
    if not result.study.symbols or "symbol" in table:
        return {}
    symbols = dict(zip(result.genes["gene"], result.genes["symbol"], strict=True))

    def in_symbols(cell: str) -> str:
        if cell in symbols:
            return str(symbols[cell])
        ids = split_genes(cell, symbols)
        return SEPARATOR.join(map(symbols.get, ids, ids))

    added = {}
    for name in gene_columns(stem, table, pd.Index(result.network.genes)) + gene_list_columns(
        table
    ):
        codes, cells = pd.factorize(table[name])
        named = map(in_symbols, cells.tolist())
        column = pd.Series(np.array([*named, ""], object)[codes], table.index, object)
        added["symbol" if name == "gene" else f"{name}_symbol"] = column
    return {name: column for name, column in added.items() if name not in table}


def _texts(table: pd.DataFrame) -> list[str]:
    return [name for name, kind in table.dtypes.items() if kind.kind not in "biuf"]
