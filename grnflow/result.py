"""What a run returns, and what the writers of its folder are given."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import pandas as pd

from grnflow.core.audit import Event
from grnflow.core.design import DESIGN_COLUMNS
from grnflow.core.leads import find_leads
from grnflow.core.network import EDGE_COLUMNS, Network
from grnflow.core.study import Study
from grnflow.recipe.analysis import Analysis
from grnflow.stats.arrays import Labels

if TYPE_CHECKING:
    import networkx as nx

WHOLE_RANKING_PAIRS = 10_000_000
WIDEST_ACTIVITIES = 5000


class Interpretation(Protocol):
    """What `interpret/` makes of a network. Samples are in the order of the prepared matrix."""

    @property
    def regulons(self) -> pd.DataFrame: ...
    @property
    def activities(self) -> pd.DataFrame: ...
    @property
    def enrichment(self) -> pd.DataFrame | None: ...
    @property
    def comparison(self) -> pd.DataFrame | None: ...
    @property
    def components(self) -> pd.DataFrame: ...
    @property
    def labels(self) -> Labels: ...


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A network with all that led to it. Its tables have the columns of the result files."""

    recipe: Analysis
    study: Study
    network: Network
    evaluation: dict[str, Any]
    audit: list[Event]
    interpretation: Interpretation
    folder: Path | None = None
    """Where the result was written, if it was."""

    def __repr__(self) -> str:
        return f"<Result {self.recipe.name}: {len(self.edges)} edges, {len(self.nodes)} genes>"

    @property
    def edges(self) -> pd.DataFrame:
        return self.network.edges

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        """The engine's evidence, such as `paths` or `triplets`."""
        return self.network.tables

    @cached_property
    def regulators(self) -> pd.DataFrame:
        """Every candidate, selected or not, best first within each layer tried."""
        return self.network.ranked_regulators()

    @cached_property
    def leads(self) -> pd.DataFrame:
        """The best pairs that are not edges, and why. None of them is confirmed."""
        limits, tests = self.recipe.significance, self.network.roles.unordered_pairs
        level = limits.alpha / (1 if limits.correction == "none" else tests)
        network = self.network
        leads = find_leads(network, self.study.expression, level, self.recipe.engine.layered)
        if prior := network.roles.prior:
            leads["in_prior"] = prior.holds(*(network.rows(leads[end]) for end in EDGE_COLUMNS[:2]))
        return leads

    @cached_property
    def samples(self) -> pd.DataFrame:
        """The design as understood: each sample's condition, batch, series, time and perturbed
        genes."""
        expression = self.study.expression
        table = pd.DataFrame({"sample": expression.samples})
        known = expression.design.table
        table[list(DESIGN_COLUMNS)] = "" if known is None else known
        return table.sort_values("sample", ignore_index=True)

    @property
    def components(self) -> pd.DataFrame:
        """The samples' first two principal components, and any doubt about a sample."""
        return self.interpretation.components

    @property
    def regulons(self) -> pd.DataFrame:
        """Each regulator's targets, with signed weights. Those that are edges are `confirmed`."""
        return self.interpretation.regulons

    @cached_property
    def activities(self) -> pd.DataFrame:
        """Regulators x samples, in the order of the input.

        For an AnnData, or over 5,000 samples, it is samples x regulators, as `obsm` takes it: a
        dropped sample is then a row of NaN.
        """
        table, given = self.interpretation.activities, self.study.given_samples
        is_turned = self.study.from_anndata or table.shape[1] > WIDEST_ACTIVITIES
        if given is not None and table.columns.isin(given).all():  # else they were averaged
            order = pd.Index(given, name="sample")
            table = table.reindex(columns=order if is_turned else order[order.isin(table.columns)])
        return table.T if is_turned else table

    @property
    def enrichment(self) -> pd.DataFrame | None:
        """With `gene_sets`: the sets in which a regulon is enriched."""
        return self.interpretation.enrichment

    @property
    def comparison(self) -> pd.DataFrame | None:
        """With `compare`: how activities and edges differ between the groups."""
        return self.interpretation.comparison

    @property
    def interpreted(self) -> dict[str, pd.DataFrame]:
        """Those tables by name, as far as the recipe asks for them, but for the activities."""
        names = "regulons", "enrichment", "comparison", "components"
        return {name: table for name in names if (table := getattr(self, name)) is not None}

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """Scored pairs, best first: whole up to ten million."""
        return self.best_pairs(WHOLE_RANKING_PAIRS)

    @cached_property
    def genes(self) -> pd.DataFrame:
        """Every prepared gene with its symbol and role: `source`, `target`, `both` or `none`."""
        genes, roles = self.network.genes, self.network.roles
        rows = np.arange(len(genes))
        role = np.isin(rows, roles.sources) + 2 * np.isin(rows, roles.targets)
        return pd.DataFrame(
            {
                "gene": genes,
                "symbol": [self.symbol(gene) for gene in genes],
                "role": np.array(["none", "source", "target", "both"])[role],
            }
        )

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """The network's genes. An undirected edge adds to both degrees of both its ends."""
        counts = self.network.edge_counts
        outgoing, incoming = counts(directed=True) + counts(directed=False).sum(axis=0)
        placed = self.genes["gene"].map(self.network.layers or {}).to_numpy(float)
        layers = np.where(np.isnan(placed), outgoing > 0, placed).astype(int)
        nodes = self.genes.assign(layer=layers, in_degree=incoming, out_degree=outgoing)
        nodes = nodes[~np.isnan(placed) | (incoming + outgoing > 0)]
        order = ["layer", "out_degree", "in_degree"]
        return nodes.sort_values(order, ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def degrees(self) -> pd.Series:
        """The number of edges of each gene that has any. A pathway's gene may be a node without."""
        counts = np.bincount(self.network.ends.ravel(), minlength=len(self.network.genes))
        degrees = pd.Series(counts, self.network.genes, name="count")
        return degrees[counts > 0].sort_values(ascending=False, kind="stable")

    @cached_property
    def known_regulators(self) -> set[str]:
        """The genes of `evaluate.regulators`."""
        rows = self.study.truth.regulators
        return set() if rows is None else set(self.network.genes[rows])

    def symbol(self, gene: str) -> str:
        """A gene's display name, or its id if it has none."""
        return self.study.symbols.get(gene, gene)

    def label(self, gene: str) -> str:
        """A gene's symbol, with its id if another gene goes by the same name."""
        symbol = self.symbol(gene)
        return symbol if symbol == gene or self._namesakes[symbol] < 2 else f"{symbol} ({gene})"

    @cached_property
    def _namesakes(self) -> Counter[str]:
        return Counter(map(self.symbol, self.network.genes))

    def best_pairs(self, count: int) -> pd.DataFrame:
        """The top of the ranking: `source`, `target`, `score` and, given a prior, `in_prior`."""
        sources, targets, scores = self.network.ranked_pairs().best(count)
        genes = pd.Index(self.network.genes)
        pairs = pd.DataFrame({"source": genes[sources], "target": genes[targets], "score": scores})
        prior = self.network.roles.prior
        return pairs.assign(in_prior=prior.holds(sources, targets)) if prior else pairs

    def to_networkx(self) -> "nx.DiGraph":
        """The network with every column as an attribute. An undirected edge is one arc whose
        `directed` is false."""
        import networkx as nx

        graph = nx.DiGraph(name=self.recipe.name)
        graph.add_nodes_from((node.pop("gene"), node) for node in self.nodes.to_dict("records"))
        edges = self.edges.to_dict("records")
        graph.add_edges_from((edge.pop("source"), edge.pop("target"), edge) for edge in edges)
        return graph
