"""Which regulators differ in activity between groups of samples, and which edges in strength."""

import numpy as np
import pandas as pd

from grnflow.core.expression import Expression
from grnflow.core.seeds import seeded
from grnflow.interpret.regulons import Regulons
from grnflow.interpret.rewiring import edge_strengths
from grnflow.interpret.units import Units
from grnflow.stats.activity import standard_activities
from grnflow.stats.arrays import Floats, Indices, Labels, blocks
from grnflow.stats.corrections import adjust
from grnflow.stats.rows import BLOCK_VALUES
from grnflow.stats.sparse import Held

SHARES = {"activity": 1 / 3, "edge": 1 / 2}
"""Of the error rate. The rest is a margin, since neither test is exact."""


def compare(
    units: Units, expression: Expression, regulons: Regulons, activities: pd.DataFrame, seed: int
) -> pd.DataFrame:
    """Activities, then edges, each with the clearest first. The two share the error rate."""
    genes, regulators = expression.genes, activities.index.to_numpy(object)
    means = units.means(activities.to_numpy())
    anchors = _anchor_p_values(units, expression.matrix, expression.rows(regulators), regulons)
    p_values = np.maximum(units.p_values(means), anchors)
    pairs, strengths, edge_p_values = edge_strengths(
        units, expression.matrix, regulons.pairs, seeded(seed, "compare")
    )
    ends = genes[pairs["source"]], genes[pairs["target"]]
    parts = [
        _rows("activity", regulators, "", units.group_means(means), p_values, units.names),
        _rows("edge", *ends, strengths, edge_p_values, units.names),
    ]
    if not len(pairs):
        return parts[0].reset_index(drop=True)
    table = pd.concat(parts, ignore_index=True)
    return table.assign(q_value=np.minimum(table["q_value"] / table["kind"].map(SHARES), 1))


def _anchor_p_values(units: Units, values: Held, rows: Indices, regulons: Regulons) -> Floats:
    """The test of what a regulon was learnt from: the transcript, and any prior targets.

    Where many genes differ between the groups, a regulator that leans that way by chance takes them
    for its targets, and their activity differs however little it has to do with them.
    """
    parts = blocks(len(rows), BLOCK_VALUES // values.shape[1])
    p_values = units.p_values(
        np.vstack([units.means(values[rows[at]]) for at in parts or [slice(0)]])
    )
    if regulons.known is not None:
        has_prior = np.diff(regulons.known.indptr)[rows] > 0
        given = standard_activities(regulons.known[rows[has_prior]], values)
        either = np.minimum(p_values[has_prior], units.p_values(units.means(given)))
        p_values[has_prior] = np.minimum(2 * either, 1)
    return p_values


def _rows(
    kind: str,
    sources: Labels,
    targets: Labels | str,
    values: Floats,
    p_values: Floats,
    groups: list[str],
) -> pd.DataFrame:
    """The effect is the second group less the first or, of more, the highest less the lowest."""
    rows, names = np.arange(len(values)), np.array(groups, dtype=object)
    high, low = np.nanargmax(values, axis=1), np.nanargmin(values, axis=1)
    if len(groups) == 2:
        high, low = np.ones_like(high), np.zeros_like(low)
    effects = values[rows, high] - values[rows, low]
    table = pd.DataFrame(
        {
            "kind": kind,
            "source": sources,
            "target": targets,
            "effect": effects,
            "p_value": p_values,
            "q_value": adjust(p_values, "bh"),
            "group": names[high],
            "reference": names[low],
        }
        | {f"in_{name}": column for name, column in zip(groups, values.T, strict=True)}
    )
    return table.iloc[np.lexsort((-np.abs(effects), np.nan_to_num(p_values)))]
