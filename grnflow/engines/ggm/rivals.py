"""The rivals of a hierarchy's edges, and of its selected regulators."""

from dataclasses import replace

import numpy as np
import pandas as pd

from grnflow.core.expression import Expression
from grnflow.core.network import Network
from grnflow.core.rivals import Rivals
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.transforms import unit_rows


def with_rivals(network: Network, expression: Expression) -> Network:
    """A regulator's rivals follow the sum of its genes as closely, and were candidates with it."""
    edges, regulators, of_edges, of_regulators = network.edges, network.ranked_regulators(), [], []
    for layer, candidates in regulators.groupby("layer"):
        pool = expression.rows(candidates["gene"])
        rivals = Rivals(expression, np.sort(pool), _lagged(expression, pool, candidates))
        own, selected = edges[edges["layer"] == layer], candidates[candidates["selected"]]
        sources, targets = (expression.rows(own[end]) for end in ("source", "target"))
        of_edges.append(rivals.of_pairs(sources, targets).set_axis(own.index))
        rows = expression.rows(selected["gene"])
        signs = (rows[:, None] == sources) * own["sign"].to_numpy()
        genes, places = np.unique(targets, return_inverse=True)
        signs = signs @ (places[:, None] == np.arange(len(genes)))
        followed = unit_rows(signs @ unit_rows(expression.matrix[genes]))
        of_regulators.append(rivals.of_regulators(rows, followed).set_axis(selected.index))
    regulators = regulators.join(pd.concat(of_regulators).astype({"rival_count": "Int64"}))
    edges = edges.join(pd.concat(of_edges))
    return replace(network, edges=edges, regulators=regulators.fillna({"rivals": ""}))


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
