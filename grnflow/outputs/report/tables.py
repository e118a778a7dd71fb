"""The report's tables: as much of the result's own as a page can hold, and their shortlists."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grnflow.core.meanings import Meaning
from grnflow.outputs.columns import meanings
from grnflow.outputs.diagram import Diagram
from grnflow.outputs.groups import Groups
from grnflow.result import Result
from grnflow.stats.arrays import Indices

EDGE_ROWS = 100_000
TABLE_ROWS = 20_000
SHORTLIST_ROWS = 10
_FEW_EDGES = 50
"""Below this, the leads get a shortlist too."""

_ADDED = {
    "known": "Whether your gold standard has it.",
    "edges": "Its edges as a source.",
    "regulators": "The edges that point to the gene.",
    "targets": "The edges that point from it.",
    "undirected": "Its edges of unknown direction.",
}
_ABOUT = {
    "edges": "The network: the pairs that passed, by score.",
    "regulators": "The candidates: those that were kept, then the others by rank.",
    "genes": "Every gene that preparation kept, with its number of edges.",
    "leads": "The best pairs that did not pass. They are unconfirmed, and have no error rate.",
    "regulons": "Each regulator's targets. Any unconfirmed ones are just its best-ranked pairs.",
    "activities": "The file has every sample; here are the means of the largest groups. An "
    "activity is the weighted sum of a regulon's standardised genes, and averages 0 overall.",
    "enrichment": "The gene sets that a regulon holds more of than chance would give.",
    "comparison": "What differs between the groups, clearest first.",
    "samples": "The design as understood.",
}
_EVIDENCE = ("p_adjusted", "stability", "prior_targets", "rival_count")


class Table(NamedTuple):
    """Some rows of a table that has `total` rows, indexed by their places in it."""

    rows: pd.DataFrame
    total: int
    meanings: dict[str, Meaning]
    about: str


class Shortlist(NamedTuple):
    """Some rows and columns of one of the page's tables."""

    title: str
    table: str
    rows: list[int]
    columns: list[str]


def tables(result: Result, diagram: Diagram) -> dict[str, Table]:
    """By the stem of their files. Columns without any value are left out."""
    whole = {"edges": result.edges, "regulators": result.regulators, "genes": result.genes}
    whole |= {"leads": result.leads, **result.interpreted, **result.tables}
    if result.study.expression.design.table is not None:
        whole["samples"] = result.samples
    whole.pop("components")  # the figure shows them
    made = {}
    for stem, table in whole.items():
        table = table.reset_index(drop=True)
        match stem:
            case "edges":
                rows = _edges(result, table, diagram)
            case "regulators":
                rows = _regulators(result, table)
            case "genes":
                rows = _genes(result, table)
            case _:
                rows = table.iloc[_in_turns(stem, table)]
        said = {name: Meaning(text) for name, text in _ADDED.items()} | meanings(
            result, stem, table
        )
        has_values = [name for name, column in rows.items() if _has_values(column)]
        about = _ABOUT.get(stem, "The engine's evidence.")
        if len(rows):
            made[stem] = Table(rows[has_values], len(table), said, about)
    return made if "activities" in made else made | _activities(result)


def shortlists(result: Result, held: dict[str, Table]) -> list[Shortlist]:
    """The leading rows of what was found or, without a network, of what came closest."""
    lists = []

    def add(title: str, stem: str, columns: list[str], wanted: str = "", once: str = "") -> None:
        if stem in held:
            rows = held[stem].rows.reset_index(drop=True)
            rows = rows.query(wanted) if wanted else rows
            rows = (rows.drop_duplicates(once) if once else rows).head(SHORTLIST_ROWS)
            shown = [name for name in columns if name in rows and _has_values(rows[name])]
            lists.extend([Shortlist(title, stem, rows.index.tolist(), shown)] * bool(len(rows)))

    layer = ["layer"] * result.recipe.engine.layered
    pair = ["source", "target"]
    if len(result.edges):
        evidence = ["score", *_EVIDENCE, "edges"]
        add("Leading regulators", "regulators", [*layer, "gene", *evidence], "selected")
        significance = "q_value" if "q_value" in held["edges"].rows else "p_value"
        directed = ["directed"] * (not result.edges["directed"].all())
        evidence = ["sign", "score", significance, "rival_count", "in_prior", "known"]
        add("Strongest edges", "edges", [*pair, *layer, *directed, *evidence])
    elif result.network.regulators is not None:
        evidence = ["score", *_EVIDENCE, "outcome"]
        add("Unconfirmed candidates", "regulators", ["gene", *evidence], "score > 0")
    if len(result.edges) < _FEW_EDGES:
        evidence = ["correlation", "p_value", "more_conditions", "rival_count", "in_prior"]
        add("Unconfirmed leads", "leads", [*pair, *evidence])
    evidence = ["gene_set", "description", "overlap", "fold", "q_value"]
    add("What the regulons do", "enrichment", ["source", *evidence], once="source")
    evidence = ["effect", "group", "reference", "q_value"]
    add("Activities that differ most", "comparison", ["source", *evidence], "kind == 'activity'")
    return lists


def _edges(result: Result, edges: pd.DataFrame, diagram: Diagram) -> pd.DataFrame:
    """The strongest of all layers, and any other that is drawn."""
    order = np.argsort(-edges["score"].to_numpy(), kind="stable")
    edges = edges.iloc[pd.unique(np.append(order[:EDGE_ROWS], diagram.edges.index).astype(int))]
    if (truth := result.study.truth.edges) is None:
        return edges
    sources, targets = result.network.ends[edges.index].T
    genes = len(result.network.genes)
    known = pd.Index(sources * genes + targets), pd.Index(targets * genes + sources)
    along, against = (keys.isin(truth @ (genes, 1)) for keys in known)
    return edges.assign(known=along | (against & ~edges["directed"]))


def _regulators(result: Result, table: pd.DataFrame) -> pd.DataFrame:
    """Selected ones by layer; then the layers take turns, so that each has its near misses."""
    selected = table["selected"].to_numpy(bool)
    order = np.lexsort((table["rank"], table["layer"] * selected, ~selected))
    table = table.iloc[order[:TABLE_ROWS]]
    if result.network.regulators is not None and "edges" not in table:
        edges = table["gene"].map(result.edges["source"].value_counts()).fillna(0)
        table = table.assign(edges=edges.astype(int) * table["selected"])
    if known := result.known_regulators:
        table = table.assign(known=table["gene"].isin(known))
    return table


def _genes(result: Result, genes: pd.DataFrame) -> pd.DataFrame:
    """All of them, the best-connected first, with their edges in the whole network."""
    targets, regulators = result.network.edge_counts(directed=True)
    undirected = result.network.edge_counts(directed=False).sum(axis=0)
    ends = {"regulators": regulators, "targets": targets, "undirected": undirected}
    genes = genes.drop(columns="symbol").assign(**ends)
    return genes.iloc[np.argsort(-genes[list(ends)].sum(axis=1).to_numpy(), kind="stable")]


def _in_turns(stem: str, table: pd.DataFrame) -> Indices:
    """The rows that fit, in their order. Genes take turns, so that each keeps its first rows."""
    if len(table) <= TABLE_ROWS:
        return np.arange(len(table))
    owners = ["source"] if stem in ("regulons", "comparison") else ["target", "source"]
    owner = next((name for name in owners if name in table), None)
    turns = table.groupby(owner, sort=False).cumcount() if owner else table.index
    return np.sort(np.argsort(np.asarray(turns), kind="stable")[:TABLE_ROWS])


def _activities(result: Result) -> dict[str, Table]:
    """By group, where the samples have any."""
    table, labels = result.interpretation.activities, result.interpretation.labels
    groups = Groups.among(labels)
    if table.empty or len(groups.names) < 2:
        return {}
    group, values = groups.of(labels), table.to_numpy()
    means = {
        f"in_{name}": values[:, group == at].mean(axis=1) for at, name in enumerate(groups.names)
    }
    rows = pd.DataFrame({"gene": table.index, **means})
    rows = rows.iloc[np.argsort(-rows[list(means)].var(axis=1).to_numpy(), kind="stable")]
    said = {name: Meaning("Mean activity in this group.", heading=name[3:]) for name in means}
    said["gene"] = Meaning("The regulator. Those whose activity varies most come first.")
    return {"activities": Table(rows, len(rows), said, _ABOUT["activities"])}


def _has_values(column: pd.Series) -> bool:
    return bool((column.notna() & (column.dtype.kind != "O" or column != "")).any())
