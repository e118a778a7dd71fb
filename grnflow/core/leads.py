"""Leads: the best pairs that did not pass, why, and what it would take to confirm them."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from grnflow.core.expression import Expression
from grnflow.core.network import Network
from grnflow.core.rivals import Rivals
from grnflow.stats.arrays import Indices, blocks, pair_keys
from grnflow.stats.correlations import paired_test
from grnflow.stats.damping import robust_profiles

MOST_LEADS = 200
PAIRS_OF_A_REGULATOR = 5
"""Above a pathway, the leads are regulators, each with its best few genes."""
_MOST_EDGES_PASSED_OVER = 50_000
_BLOCK_VALUES = 2_000_000


def find_leads(
    network: Network, expression: Expression, level: float, layered: bool
) -> pd.DataFrame:
    """`level` is the p-value that a lone link needs."""
    pairs = _of_regulators(network) if layered else _of_pairs(network)
    sources, targets = pairs["source"].to_numpy(), pairs["target"].to_numpy()
    design, samples = expression.design, len(expression.samples)
    r, p_values = np.empty((2, len(pairs)))
    for at in blocks(len(pairs), _BLOCK_VALUES // samples):
        x, y = (robust_profiles(expression.matrix[rows[at]]) for rows in (sources, targets))
        r[at], p_values[at] = paired_test(x, y, samples, design.strata)
    # The square of a deviate grows in step with the units, beyond the few that a test uses up.
    units = design.conditions or samples
    growth = (ndtri(level / 2) / np.minimum(ndtri(p_values / 2), -1e-9)) ** 2
    more = np.where(
        (p_values > level) & (p_values < 0.5), np.ceil((units - 2.5) * (growth - 1)), np.nan
    )
    rivals = Rivals(expression, np.union1d(network.roles.sources, sources))
    reasons = np.where(p_values > level, "not_significant", "passed_over").astype(object)
    return pd.DataFrame(
        {
            "source": network.genes[sources],
            "target": network.genes[targets],
            "score": pairs["score"].to_numpy(float),
            "correlation": r,
            "p_value": p_values,
            "reason": pairs["outcome"].to_numpy() if "outcome" in pairs else reasons,
            "more_conditions": pd.array(more, dtype="Int64"),
        }
    ).join(rivals.of_pairs(sources, targets))


def _of_pairs(network: Network) -> pd.DataFrame:
    edges = network.edges.head(_MOST_EDGES_PASSED_OVER)
    sources, targets, scores = network.ranked_pairs().best(2 * (len(edges) + MOST_LEADS))
    keys = pd.Index(pair_keys(sources, targets))
    is_lead = ~keys.duplicated() & ~keys.isin(_edge_keys(network))
    return pd.DataFrame({"source": sources, "target": targets, "score": scores})[is_lead][
        :MOST_LEADS
    ]


def _edge_keys(network: Network) -> Indices:
    return pair_keys(*network.ends.T)


def _of_regulators(network: Network) -> pd.DataFrame:
    """The best candidates for the first layer that are in no layer."""
    table, ranking = network.ranked_regulators(), network.ranked_pairs()
    table = table[(table["layer"] == 1) & ~table["gene"].isin(table["gene"][table["selected"]])]
    table = table.assign(row=pd.Index(ranking.sources).get_indexer(network.rows(table["gene"])))
    table = table[table["row"] >= 0].head(MOST_LEADS // PAIRS_OF_A_REGULATOR)
    columns = np.flatnonzero(np.isin(ranking.targets, network.roles.targets))
    scores = np.nan_to_num(ranking.scores[table["row"].to_numpy()][:, columns])
    best = np.argsort(-scores, axis=1, kind="stable")[:, :PAIRS_OF_A_REGULATOR]
    table = table.iloc[np.repeat(np.arange(len(table)), best.shape[1])]
    return table.filter(["outcome"]).assign(
        source=ranking.sources[table["row"].to_numpy()],
        target=ranking.targets[columns[best.ravel()]],
        score=np.take_along_axis(scores, best, axis=1).ravel(),
    )
