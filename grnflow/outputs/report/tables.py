"""The report's tables: the shortlists at its top, and the heads of the result's own tables."""

from typing import NamedTuple

import pandas as pd

from grnflow.outputs.diagram import Diagram, known_regulators
from grnflow.result import Result

SHORTLIST_ROWS = 10
TABLE_ROWS = 2000
_EVIDENCE = "^[pq]_|^stability$|^prior_targets$|^rival_count$"


class Table(NamedTuple):
    """The first rows of a table that has `total` rows."""

    title: str
    rows: pd.DataFrame
    total: int

    def gene_columns(self, genes: pd.Index) -> list[str]:
        """The columns that hold nothing but gene ids, or blanks."""
        texts = self.rows.select_dtypes(exclude=["number", "bool"]).items()
        filled = {name: column[column.notna() & (column != "")] for name, column in texts}
        return [name for name, ids in filled.items() if len(ids) and ids.isin(genes).all()]


def shortlists(result: Result, diagram: Diagram) -> list[Table]:
    """The leading regulators and edges or, without a network, those that came closest."""
    regulators, edges = result.regulators, diagram.listed
    if edges.empty:
        titles = "Unconfirmed candidates", "Unconfirmed leads"
        regulators = regulators[regulators["score"] > 0]
        edges = result.leads
    else:
        titles = "Leading regulators", "Strongest edges"
        regulators = regulators[regulators["selected"]]
        regulators = regulators.assign(edges=regulators["gene"].map(diagram.degrees).fillna(0))
        edges = edges.sort_values("layer", kind="stable")
        edges = _mark_known(result, edges.head(SHORTLIST_ROWS))
        edges = edges.drop(columns="directed") if edges["directed"].all() else edges
    if (regulators["score"] == regulators.get("edges")).all():
        regulators = regulators.drop(columns="score")
    chosen = (
        _keep(regulators, "rank", "gene", "score", *regulators.filter(regex=_EVIDENCE), "edges"),
        _keep(
            edges,
            "source",
            "target",
            "directed",
            "sign",
            "score",
            _significance(edges),
            "more_conditions",
            "rival_count",
            "in_prior",
            "expression_factor",
            "known",
        ),
    )
    return [
        Table(title, rows, len(rows))
        for title, rows in zip(titles, chosen, strict=True)
        if len(rows)
    ]


def tables(result: Result, diagram: Diagram) -> list[Table]:
    """Edges, regulators, genes and the engine's evidence. Selected regulators come first."""
    regulators = result.regulators.sort_values("selected", ascending=False, kind="stable")
    others = {"regulators": regulators, "nodes": result.nodes.drop(columns="symbol")}
    others |= {"leads": result.leads, **result.interpreted}
    del others["components"]  # the figure shows them
    if result.study.expression.design.table is not None:
        others["samples"] = result.samples
    heads = {name: table.head(TABLE_ROWS) for name, table in (others | dict(result.tables)).items()}
    if (comparison := result.comparison) is not None:
        heads["comparison"] = comparison.groupby("kind").head(TABLE_ROWS // 2)
    if known := known_regulators(result):
        heads["regulators"] = heads["regulators"].assign(
            known=lambda rows: rows["gene"].isin(known)
        )
    heads = {"edges": _mark_known(result, diagram.listed)} | heads
    whole = {"edges": result.edges, **others, **result.tables}
    return [
        Table(f"{name}.tsv", rows.dropna(axis=1, how="all"), len(whole[name]))
        for name, rows in heads.items()
        if len(rows)
    ]


def _mark_known(result: Result, edges: pd.DataFrame) -> pd.DataFrame:
    """Say which edges the gold standard has: an undirected one in either direction."""
    if (truth := result.study.truth.edges) is None:
        return edges
    known = pd.MultiIndex.from_arrays(truth.T)
    ends = [result.study.expression.rows(edges[end]) for end in ("source", "target")]
    along, against = (pd.MultiIndex.from_arrays(e).isin(known) for e in (ends, ends[::-1]))
    return edges.assign(known=along | (against & ~edges["directed"]))


def _significance(table: pd.DataFrame) -> str:
    return "q_value" if "q_value" in table and table["q_value"].notna().any() else "p_value"


def _keep(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    return table.head(SHORTLIST_ROWS).filter(columns).dropna(axis=1, how="all")
