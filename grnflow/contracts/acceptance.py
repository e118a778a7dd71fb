"""Checking what an engine returns, before anything is built on it."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.design import Design
from grnflow.core.network import COMMON_TABLES, EDGE_COLUMNS, REGULATOR_COLUMNS, Network
from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.errors import GrnflowError, counted, some
from grnflow.stats.arrays import Labels, pair_keys


def checked(network: object, engine: str, genes: Labels, roles: Roles, audit: Audit) -> Network:
    """An engine's network with its genes and roles. A malformed one is refused."""
    fault = f"it is a {type(network).__name__}, not a Network"
    if isinstance(network, Network):
        network = replace(network, genes=genes, roles=roles)
        if not (fault := next(_faults(network), "")):
            return _each_edge_once(network.among(genes, roles), engine, audit)
    raise GrnflowError(
        f"The engine '{engine}' gave a malformed network: {fault}. This is a fault in that "
        "engine, not in your recipe."
    )


def without_design(network: Network, engine: str, design: Design, audit: Audit) -> Network:
    """The network of an engine that took dependent samples for independent."""
    audit.warn(
        "design",
        f"The design is {design.summary}, but the engine '{engine}' counts every sample as "
        "independent. Many of its edges may be chance, and its p- and q-values do not hold: they "
        "are moved to the columns p_if_independent and q_if_independent.",
    )
    edges = network.edges
    moved = {"p_if_independent": edges["p_value"], "q_if_independent": edges["q_value"]}
    return replace(network, edges=edges.assign(p_value=np.nan, q_value=np.nan, **moved))


def _each_edge_once(network: Network, engine: str, audit: Audit) -> Network:
    """Two genes that choose each other are easily listed both ways, and mean one edge."""
    edges = network.edges
    undirected = edges[~edges["directed"]]
    ends = network.rows(undirected["source"]), network.rows(undirected["target"])
    again = pd.Index(pair_keys(*ends)).duplicated()
    if not again.any():
        return network
    message = f"The engine '{engine}' listed {counted(again.sum(), 'undirected edge')} twice."
    audit.warn("listed_twice", f"{message} The first listing is kept.")
    kept = np.delete(np.arange(len(edges)), np.flatnonzero(~edges["directed"])[again])
    return replace(network, edges=edges.iloc[kept].reset_index(drop=True))


def _faults(network: Network) -> Iterator[str]:
    """Clauses on what is wrong with a network that has its genes. Each presumes those before."""
    yield from _edge_faults(network)
    if (ranking := network.ranking) is not None:
        if not isinstance(ranking, Ranking):
            yield f"its ranking is a {type(ranking).__name__}, not a grnflow.core.ranking.Ranking"
        if np.shape(ranking.scores) != (len(ranking.sources), len(ranking.targets)):
            yield "its ranking's scores are not sources x targets"
        for rows in ranking.sources, ranking.targets:
            if not np.isin(rows, np.arange(len(network.genes))).all():
                yield "its ranking gives genes by something other than their rows"
    if (regulators := network.regulators) is not None:
        if not set(REGULATOR_COLUMNS) <= set(getattr(regulators, "columns", ())):
            yield f"its regulators need the columns {', '.join(REGULATOR_COLUMNS)}"
        if (network.rows(regulators["gene"]) < 0).any():
            yield "its regulators are not all genes of the matrix"
    for name, table in network.tables.items():
        if name in COMMON_TABLES or not re.fullmatch(r"\w[\w. -]*", str(name)):
            yield f"it cannot call a table {name!r}"
        if not isinstance(table, pd.DataFrame):
            yield f"its table {name} is not a DataFrame"


def _edge_faults(network: Network) -> Iterator[str]:
    edges = network.edges
    if not isinstance(edges, pd.DataFrame) or tuple(edges)[: len(EDGE_COLUMNS)] != EDGE_COLUMNS:
        yield "its edges do not come from edge_table"
    source, target = network.rows(edges["source"]), network.rows(edges["target"])
    directed = edges["directed"].to_numpy(bool)
    is_source = np.isin([source, target], network.roles.sources)
    probabilities = edges[["p_value", "q_value"]].to_numpy(float)
    wrong = {
        "name a gene that is not in the matrix": (source < 0) | (target < 0),
        "join a gene to itself": source == target,
        "start at a gene that is no source": ~is_source[0] & (directed | ~is_source[1]),
        "are listed twice": pd.Index(source * len(network.genes) + target).duplicated(),
        "have a sign other than 1, -1 or 0": ~edges["sign"].isin([1, -1, 0]).to_numpy(),
        "have no finite score": ~np.isfinite(edges["score"].to_numpy(float)),
        "have a p- or q-value outside 0 to 1": (np.abs(probabilities - 0.5) > 0.5).any(axis=1),
    }
    for clause, rows in wrong.items():
        if rows.any():
            pairs = edges["source"][rows].astype(str) + " - " + edges["target"][rows].astype(str)
            yield f"some edges {clause}: {some(pairs, 3)}"
