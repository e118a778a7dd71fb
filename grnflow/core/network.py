"""What an engine returns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.stats.arrays import Indices, Labels

EDGE_COLUMNS = ("source", "target", "directed", "sign", "score", "p_value", "q_value", "layer")
REGULATOR_COLUMNS = ("gene", "layer", "rank", "score", "selected")
COMMON_TABLES = ("edges", "nodes", "regulators", "ranking", "genes")


def edge_table(
    *,
    source: Any = (),
    target: Any = (),
    directed: Any = False,
    sign: Any = 0,
    score: Any = (),
    p_value: Any = np.nan,
    q_value: Any = np.nan,
    layer: Any = 1,
    **own: Any,
) -> pd.DataFrame:
    """Edges in the columns and types of `edges.tsv`, from arrays or constants; empty by default.

    Genes are given by id. An undirected edge is listed once.
    """
    columns = (source, target, directed, sign, score, p_value, q_value, layer)
    types = (str, str, bool, int, float, float, float, int)
    table = pd.DataFrame(dict(zip(EDGE_COLUMNS, columns, strict=True)) | own)
    return table.astype(dict(zip(EDGE_COLUMNS, types, strict=True))).reset_index(drop=True)


def holding(pairs: pd.DataFrame, genes: Iterable[str]) -> pd.DataFrame:
    """The rows that have each of these genes as their source or their target."""
    for gene in genes:
        pairs = pairs[(pairs["source"] == gene) | (pairs["target"] == gene)]
    return pairs


class Tuning(NamedTuple):
    """A score against a size that was tried, to be drawn with a panel for each layer."""

    name: str
    caption: str
    labels: tuple[str, str]
    """Of the size and of the score."""
    points: pd.DataFrame
    """`layer size score error chosen`."""


@dataclass(frozen=True)
class Network:
    """The edges that passed, and the evidence around them. Tables name genes by id."""

    edges: pd.DataFrame
    """From `edge_table`, best first within each layer."""
    ranking: Ranking | None = None
    """Default: the edges, by their score."""
    regulators: pd.DataFrame | None = None
    """`gene layer rank score selected`, then the engine's own. Default: by number of edges."""
    layers: Mapping[str, int] | None = None
    """The layer of each gene in the network. Default: 1 for regulators, 0 for the others."""
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The engine's evidence; each is written as `<key>.tsv`."""
    empty_reason: str = ""
    """For a network without edges: the step at which the candidates were lost, and what to try."""
    starts: Sequence[str] = ()
    """The genes that it was grown from, which drawings mark."""
    support: str = ""
    """A column of `edges` that counts what stands behind each, and then sets its drawn width."""
    tunings: Sequence[Tuning] = ()
    genes: Labels = field(default_factory=lambda: np.empty(0, object))
    """Every gene that it was inferred among, by row. A run fills this in, and `roles`."""
    roles: Roles = field(default_factory=lambda: Roles(np.empty(0, int), np.empty(0, int)))

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame]) -> "Network":
        """The network behind a result's tables, with as much of its ranking as they list."""
        role, nodes, ranked = tables["genes"]["role"], tables["nodes"], tables["ranking"]
        genes = tables["genes"]["gene"].to_numpy(object)
        ends = (pd.Index(genes).get_indexer(ranked[end]) for end in ("source", "target"))
        sources, targets = (np.flatnonzero(role.isin([end, "both"])) for end in EDGE_COLUMNS[:2])
        return cls(
            tables["edges"],
            Ranking.of_pairs(next(ends), next(ends), ranked["score"].to_numpy()),
            tables["regulators"],
            dict(zip(nodes["gene"], nodes["layer"], strict=True)),
            {stem: table for stem, table in tables.items() if stem not in COMMON_TABLES},
            genes=genes,
            roles=Roles(sources, targets),
        )

    def among(self, genes: Labels, roles: Roles) -> "Network":
        """The network as a run keeps it."""
        reason = "" if len(self.edges) else self.empty_reason
        return replace(self, genes=genes, roles=roles, empty_reason=reason)

    def rows(self, genes: Iterable[str]) -> Indices:
        """The row of each gene id, or -1 where there is none."""
        return np.asarray(pd.Index(self.genes).get_indexer(genes))

    @cached_property
    def ends(self) -> Indices:
        """Edges x 2: the rows of each edge's source and target."""
        return np.array([self.rows(self.edges[end]) for end in EDGE_COLUMNS[:2]]).T

    def edge_counts(self, directed: bool) -> Indices:
        """2 x genes: how many of the directed edges, or of the others, list each gene as their
        source, and as their target."""
        ends = self.ends[self.edges["directed"].to_numpy(bool) == directed]
        return np.array([np.bincount(end, minlength=len(self.genes)) for end in ends.T])

    def arcs(self) -> pd.DataFrame:
        """The edges, with each undirected one in both directions."""
        either_way = self.edges[~self.edges["directed"]]
        reverse = either_way.rename(columns={"source": "target", "target": "source"})
        return pd.concat([self.edges, reverse], ignore_index=True)

    def ranked_pairs(self) -> Ranking:
        """The engine's ranking or, without one, that of its edges."""
        if self.ranking is not None:
            return self.ranking
        arcs, rows = self.arcs(), self.rows
        return Ranking.of_pairs(rows(arcs["source"]), rows(arcs["target"]), arcs["score"].values)

    def ranked_regulators(self) -> pd.DataFrame:
        """The engine's candidates or, without them, the sources by edges, then by summed score."""
        if self.regulators is not None:
            return self.regulators
        genes = self.genes[self.roles.sources]
        totals = self.arcs().groupby("source")["score"].agg(["size", "sum"])
        totals = totals.reindex(genes, fill_value=0)
        totals = totals.sort_values(["size", "sum"], ascending=False, kind="stable")
        return pd.DataFrame(
            {
                "gene": totals.index.to_numpy(),
                "layer": 1,
                "rank": np.arange(1, len(totals) + 1),
                "score": totals["size"].to_numpy(float),
                "selected": totals["size"].to_numpy() > 0,
                "summed_score": totals["sum"].to_numpy(float),
            }
        )

    def with_leading_regulators(self) -> "Network":
        """With the sources that have no edge in the order of their best pairs. Under a design,
        that is often all of them."""
        if self.regulators is not None or self.ranking is None:
            return self
        table, best = self.ranked_regulators(), np.full(len(self.genes), np.nan)
        for sources, scores in self.ranking.row_blocks():
            best[sources] = np.fmax.reduce(scores, axis=1, initial=np.nan)
        table["best_score"] = best[self.rows(table["gene"])]
        keys = ["score", "summed_score", "best_score"]
        table = table.sort_values(keys, ascending=False, ignore_index=True)
        return replace(self, regulators=table.assign(rank=table.index + 1))
