"""The rivals of a hierarchy's edges, and of its selected regulators."""

from dataclasses import replace

import numpy as np
import pandas as pd

from grnflow.core.expression import Expression
from grnflow.core.network import Network
from grnflow.core.ranking import Ranking
from grnflow.core.rivals import Rivals
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.transforms import unit_rows


def with_rivals(network: Network, expression: Expression, below: Indices) -> Network:
    """A regulator's rivals were candidates with it, and follow its genes `below` as closely."""
    edges, regulators, of_edges, of_regulators = network.edges, network.ranked_regulators(), [], []
    for layer, candidates in regulators.groupby("layer"):
        pool = expression.rows(candidates["gene"])
        rivals = Rivals(expression, np.sort(pool), _lagged(expression, pool, candidates))
        own, selected = edges[edges["layer"] == layer], candidates[candidates["selected"]]
        sources, targets = (expression.rows(own[end]) for end in ("source", "target"))
        of_edges.append(rivals.of_pairs(sources, targets).set_axis(own.index))
        rows = expression.rows(selected["gene"])
        followed = _followed(expression, network.ranked_pairs(), rows, below)
        of_regulators.append(rivals.of_regulators(rows, followed).set_axis(selected.index))
        below = rows
    regulators = regulators.join(pd.concat(of_regulators).astype({"rival_count": "Int64"}))
    edges = edges.join(pd.concat(of_edges))
    return replace(network, edges=edges, regulators=regulators.fillna({"rivals": ""}))


def _followed(expression: Expression, ranking: Ranking, rows: Indices, below: Indices) -> Floats:
    """For each regulator: the sum of the genes below, each by its squared score. Its edges would
    not do, since they are only the genes that no other regulator fits better."""
    own, genes = (unit_rows(expression.matrix[some]) for some in (rows, below))
    places = np.ix_(ranking.sources.searchsorted(rows), ranking.targets.searchsorted(below))
    weights = np.nan_to_num(ranking.scores[places]) ** 2 * (rows[:, None] != below)
    return unit_rows(np.copysign(weights, own @ genes.T) @ genes)


def _lagged(
    expression: Expression, pool: Indices, candidates: pd.DataFrame
) -> tuple[Floats, Floats] | None:
    """In a time course, each candidate competes with the lag at which it was scored."""
    if not (timeline := expression.design.timeline):
        return None
    levels = unit_rows(expression.values).astype(np.float32)
    acting, lags = levels.copy(), candidates["lag"].to_numpy()
    for lag in np.unique(lags[lags > 0]):
        acting[pool[lags == lag]] = unit_rows(timeline.recent(levels[pool[lags == lag]], lag))
    return acting, levels
