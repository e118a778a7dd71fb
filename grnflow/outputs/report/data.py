"""What the page's scripts are given, column by column.

The table `genes` lists every gene once, and everything else refers to them by their place in it.
"""

import gzip
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

from grnflow.outputs import palette
from grnflow.outputs.columns import gene_columns, gene_list_columns, split_genes
from grnflow.outputs.diagram import LABEL_SIZE, Diagram, shades
from grnflow.outputs.diagram.marks import NODE_HEIGHT, node_marks
from grnflow.outputs.groups import Groups
from grnflow.outputs.report.tables import EDGE_ROWS, Table, shortlists, tables
from grnflow.result import Result
from grnflow.stats.arrays import Floats, evenly

DIGITS = 5
SCATTER_SAMPLES = 30, 400
"""The least and the most in a plot."""
SCATTER_BYTES, EDGE_BYTES = 2_600_000, 14
"""The plotted genes share so many values, less some room for each edge."""
LISTED_GENES = 250_000
"""The genes that the cells of one column of lists share."""

Json = dict[str, Any]


def page_data(result: Result, diagram: Diagram) -> tuple[Json, bytes]:
    """The tables and the drawing; and the plotted genes' values, at one byte each."""
    held = tables(result, diagram)
    genes = pd.Index(held["genes"].rows["gene"], object)
    places = dict(zip(genes, range(len(genes)), strict=True))
    plotted = _plotted(held, genes)
    room = SCATTER_BYTES - EDGE_BYTES * min(len(result.edges), EDGE_ROWS)
    samples, levels = _samples(result, plotted, room)
    dropped = (event for event in result.audit if event["event"] == "genes_dropped")
    data = {
        "name": result.recipe.name,
        "genes": {
            "id": genes.tolist(),
            "symbol": list(map(result.symbol, genes)),
            "name": list(map(result.label, genes)),
            "shade": shades(result, genes),
            "known": genes.get_indexer(sorted(result.known_regulators)).tolist(),
            "plotted": genes.get_indexer(plotted).tolist(),
        },
        "dropped": [
            [gene, result.symbol(gene), event.get("reason", "")]
            for event in dropped
            for gene in event["genes"]
        ],
        "samples": samples,
        "tables": {stem: _table(stem, table, genes, places) for stem, table in held.items()},
        "shortlists": [shortlist._asdict() for shortlist in shortlists(result, held)],
        "ranksCandidates": result.network.regulators is not None,
        "evidence": ["leads", *result.tables],
        "drawing": _drawing(diagram, genes, held.get("edges")),
    }
    return data, levels


def packed(content: Json | bytes) -> bytes:
    """Browsers unpack gzip by themselves."""
    data = content if isinstance(content, bytes) else to_json(content, inf_nan_mode="null")
    return gzip.compress(data, compresslevel=4, mtime=0)


def _plotted(held: Mapping[str, Table], genes: pd.Index) -> pd.Index:
    """The genes of every pair on the page."""
    pairs = [table.rows for table in held.values() if {"source", "target"} <= set(table.rows)]
    ends = [rows[end].unique() for rows in pairs for end in ("source", "target")]
    return genes[genes.isin(np.concatenate([[], *ends]))]


def _samples(result: Result, genes: pd.Index, room: int) -> tuple[Json, bytes]:
    """A byte is as fine as a scatter plot can show."""
    names, labels = result.study.expression.samples, result.interpretation.labels
    shown = evenly(len(names), int(np.clip(room / max(1, len(genes)), *SCATTER_SAMPLES)))
    values = result.study.measured(genes.tolist(), shown)
    low, high = values.min(axis=1), values.max(axis=1)
    levels = (values - low[:, None]) * (255 / np.where(high > low, high - low, 1))[:, None]
    groups = Groups.among(labels)
    samples = {
        "all": len(names),
        "names": names[shown].tolist(),
        "groups": groups.names,
        "group": groups.of(labels[shown]).tolist(),
        "colours": palette.SERIES,
        "low": _numbers(low),
        "high": _numbers(high),
    }
    return samples, np.rint(levels).astype(np.uint8).tobytes()


def _table(stem: str, table: Table, genes: pd.Index, places: Mapping[str, int]) -> Json:
    of_genes, of_lists = gene_columns(stem, table.rows, genes), gene_list_columns(table.rows)
    columns = []
    for name, column in table.rows.items():
        if name in of_genes:
            kind, cells = "gene", genes.get_indexer(column).tolist()
        elif name in of_lists and (lists := _gene_lists(column, places)):
            kind, cells = "genes", lists
        else:
            kind, cells = _cells(column)
        meaning = table.meanings[name]._asdict()
        columns.append({"name": str(name), "kind": kind, "cells": cells, **meaning})
    return {"columns": columns, "total": table.total, "about": table.about}


def _gene_lists(column: pd.Series, places: Mapping[str, int]) -> list[list[int]]:
    """Each cell's number of genes, then its first genes; nothing if one of them is no gene."""
    lists = [split_genes(cell, places) for cell in column.tolist()]
    sizes = np.array(list(map(len, lists)))
    fits = (most for most in (1000, 40, 20, 10, 5) if np.minimum(sizes, most).sum() <= LISTED_GENES)
    most = next(fits, 2)
    try:
        return [[len(ids), *map(places.__getitem__, ids[:most])] for ids in lists]
    except KeyError:
        return []


def _cells(column: pd.Series) -> tuple[str, list[Any]]:
    if column.dtype.kind == "f":
        return "number", _numbers(column.to_numpy(float, na_value=np.nan))
    kind = {"b": "flag", "i": "number", "u": "number"}.get(column.dtype.kind, "text")
    cells = column.to_numpy(object, na_value=None).tolist()
    return kind, [
        str(cell) if cell is not None else "" for cell in cells
    ] if kind == "text" else cells


def _numbers(values: Floats) -> list[float]:
    """Rounded, since digits are most of a page; whole numbers stay. JSON has no infinity."""
    values = np.clip(values, -1e308, 1e308)
    rounded = np.array(list(map(float, map(f"%.{DIGITS}g".__mod__, values.tolist()))))
    return list(np.where((values % 1 == 0) & (np.abs(values) < 1e15), values, rounded).tolist())


def _drawing(diagram: Diagram, genes: pd.Index, edges: Table | None) -> Json:
    nodes, rows = diagram.nodes, edges.rows.index.get_indexer(diagram.edges.index) if edges else []
    places = genes.get_indexer(nodes["gene"]).tolist()
    node_facts = zip(
        places, nodes["label"], nodes["x"], nodes["y"], node_marks(diagram), strict=True
    )
    edge_facts = zip(rows, diagram.strokes.tolist(), diagram.bends, strict=True)
    return {
        "nodes": [
            {"gene": place, "label": label, "x": round(x, 2), "y": round(y, 2)}
            | {"width": round(mark.width, 2), "start": mark.start}
            for place, label, x, y, mark in node_facts
        ],
        "edges": [
            {"row": int(row), "stroke": round(stroke, 2), "bends": bends.round(2).tolist()}
            for row, stroke, bends in edge_facts
        ],
        "bands": [
            {"name": band.name, "top": float(band.top), "bottom": float(band.bottom)}
            for band in diagram.bands
        ],
        "nodeHeight": NODE_HEIGHT,
        "labelSize": LABEL_SIZE,
        "opacity": diagram.opacity,
    }
