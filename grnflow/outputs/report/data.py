"""What the page's scripts are given. Everything here is cut to a fixed size.

Genes are listed once, and everything else refers to them by their place in that list.
"""

import math
from base64 import b64encode
from typing import Any

import numpy as np
import pandas as pd

from grnflow.outputs.diagram import LABEL_SIZE, Diagram, known_regulators
from grnflow.outputs.diagram.marks import NODE_HEIGHT, ROLES, edge_marks, node_marks
from grnflow.outputs.report.tables import Table, shortlists, tables
from grnflow.result import Result
from grnflow.stats.arrays import Floats, blocks, evenly

SCATTER_SAMPLES = 400
_BLOCK_VALUES = 2_000_000

Json = dict[str, Any]


def page_data(result: Result, diagram: Diagram) -> Json:
    """The tables, their genes, and the drawing."""
    short, full = shortlists(result, diagram), tables(result, diagram)
    every_gene = pd.Index(result.study.expression.genes)
    named = [table.rows[name] for table in short + full for name in table.gene_columns(every_gene)]
    genes = every_gene[every_gene.isin(np.concatenate([[], *named]))]
    samples = result.study.expression.samples
    return {
        "genes": _genes(result, diagram, genes),
        "samples": {"all": len(samples), "shown": min(len(samples), SCATTER_SAMPLES)},
        "shortlists": [_table(table, genes) for table in short],
        "tables": {table.title.removesuffix(".tsv"): _table(table, genes) for table in full},
        "drawing": _drawing(diagram, genes),
    }


def _genes(result: Result, diagram: Diagram, genes: pd.Index) -> list[Json]:
    expression, known = result.study.expression, known_regulators(result)
    rows = expression.rows(genes)
    columns = evenly(len(expression.samples), SCATTER_SAMPLES)
    named = list({*diagram.listed["source"], *diagram.listed["target"]})
    plotted = {
        gene: _profile(values[columns])
        for part in blocks(len(named), _BLOCK_VALUES // len(expression.samples))
        for gene, values in zip(named[part], result.study.measured(named[part]), strict=True)
    }
    roles = result.genes["role"].to_numpy()[rows]
    degrees = diagram.degrees.reindex(genes, fill_value=0).tolist()
    return [
        {
            "id": gene,
            "name": result.symbol(gene),
            "role": ROLES.get(role, "no role"),
            "degree": degree,
            "known": gene in known,
        }
        | plotted.get(gene, {})
        for gene, role, degree in zip(genes, roles, degrees, strict=True)
    ]


def _profile(values: Floats) -> Json:
    """A gene's values at one byte each, which is as fine as a scatter plot can show."""
    low, high = float(values.min()), float(values.max())
    levels = np.rint((values - low) * 255 / (high - low or 1)).astype(np.uint8)
    return {"range": [_number(low), _number(high)], "levels": b64encode(levels.data).decode()}


def _table(table: Table, genes: pd.Index) -> Json:
    of_genes = table.gene_columns(genes)
    columns = {
        name: ("gene", genes.get_indexer(column).tolist()) if name in of_genes else _cells(column)
        for name, column in table.rows.items()
    }
    return {
        "title": table.title,
        "columns": [{"name": name, "kind": kind} for name, (kind, _) in columns.items()],
        "rows": list(zip(*(cells for _, cells in columns.values()), strict=True)),
        "total": table.total,
    }


def _cells(column: pd.Series) -> tuple[str, list[Any]]:
    if column.dtype.kind == "b":
        return "flag", column.tolist()
    if column.dtype.kind in "iuf":
        return "number", list(map(_number, column.to_numpy(float, na_value=np.nan).tolist()))
    return "text", ["" if pd.isna(value) else str(value) for value in column]


def _number(value: float) -> float | None:
    """Six digits are enough, and JSON has neither NaN nor infinity."""
    if value.is_integer():
        return int(value) if abs(value) < 1e15 else value
    return None if math.isnan(value) else max(-1e308, min(float(f"{value:.6g}"), 1e308))


def _drawing(diagram: Diagram, genes: pd.Index) -> Json:
    nodes = diagram.nodes
    places = genes.get_indexer(nodes["gene"]).tolist()
    rows = diagram.edges.index.tolist()
    node_facts = zip(
        places, nodes["label"], nodes["x"], nodes["y"], node_marks(diagram), strict=True
    )
    edge_facts = zip(rows, edge_marks(diagram), diagram.bends, strict=True)
    return {
        "nodes": [
            {
                "gene": place,
                "label": label,
                "position": {"x": round(x, 2), "y": round(y, 2)},
                "width": round(mark.width, 2),
                "outline": (2 * mark.outline / (mark.width, NODE_HEIGHT)).round(3).ravel().tolist(),
                "shade": mark.shade,
                "ring": mark.ring,
                "start": mark.start,
            }
            for place, label, x, y, mark in node_facts
        ],
        "edges": [
            {
                "row": row,
                "dashed": mark.dashed,
                "stroke": round(mark.stroke, 2),
                "bends": bends.round(2).tolist(),
            }
            for row, mark, bends in edge_facts
        ],
        "bands": [
            {"name": band.name, "top": band.top, "bottom": band.bottom} for band in diagram.bands
        ],
        "nodeHeight": NODE_HEIGHT,
        "labelSize": LABEL_SIZE,
        "opacity": diagram.opacity,
    }
