"""Another tool's list of edges, as a network that can be scored."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.network import Network, edge_table
from grnflow.core.roles import Roles
from grnflow.errors import counted
from grnflow.inputs.edges import ENDS, EdgeList
from grnflow.inputs.ids import IdMatcher
from grnflow.recipe.evaluate import Listing
from grnflow.stats.arrays import Indices


class Universe:
    """The genes to score over, numbered."""

    def __init__(self, lists: Iterable[Iterable[str]]) -> None:
        """Each list adds the names that match none from the lists before it."""
        self.matcher = IdMatcher([])
        for names in lists:
            new = [name for name in dict.fromkeys(names) if not self.matcher.find(name)]
            self.matcher = IdMatcher([*self.matcher.genes, *new])
        self.genes = np.array(list(self.matcher.genes), dtype=object)

    def rows(self, names: Any) -> Indices:
        """The number of each name, or -1, in an array of the same shape."""
        names = np.asarray(names, dtype=object)
        codes, distinct = pd.factorize(names.ravel())
        rows = pd.Index(self.genes).get_indexer(self.matcher.match(distinct))
        return np.asarray(rows[codes].reshape(names.shape))


def listed_network(
    listed: EdgeList, name: str, how: Listing, roles: Roles, universe: Universe, audit: Audit
) -> Network:
    """The listed edges that the roles allow, each once, with its best score."""
    predicted = listed.table
    ends = universe.rows(predicted[ENDS])
    directed = np.full(len(ends), not how.undirected) & np.asarray(predicted.get("directed", True))
    ends[~directed] = np.sort(ends[~directed], axis=1)
    sources, targets = ends.T
    allowed = roles.allow(sources, targets) | ~directed & roles.allow(targets, sources)
    if outside := int(np.sum(~allowed)):
        message = f"{name}: left out {counted(outside, 'edge')}"
        audit.note("input", f"{message}, as self-loops or as outside the sources x targets.")
    edges = edge_table(
        source=universe.genes[sources[allowed]],
        target=universe.genes[targets[allowed]],
        directed=directed[allowed],
        score=_scores(listed, name, how, audit)[allowed],
    )
    edges = edges.sort_values("score", ascending=False, kind="stable")
    edges = edges.drop_duplicates([*ENDS, "directed"], ignore_index=True)
    return Network(edges, genes=universe.genes, roles=roles)


def _scores(listed: EdgeList, name: str, how: Listing, audit: Audit) -> Any:
    """Higher is better."""
    predicted = listed.table
    rank_by = how.rank_by or ("lowest" if listed.lowest_first else "highest")
    if rank_by == "line":
        return -np.arange(len(predicted))
    if "weight" not in predicted:
        audit.note("input", f"{name} has no scores, so its edges tie. Or give --rank-by line.")
        return np.ones(len(predicted))
    scores = predicted["weight"].to_numpy(float)
    if rank_by == "highest" and (scores < 0).any():
        advice = "If they mean repression, give --rank-by absolute."
        audit.warn("input", f"{name} has negative scores, which rank last. {advice}")
    return {"highest": scores, "absolute": np.abs(scores), "lowest": -scores}[rank_by]
