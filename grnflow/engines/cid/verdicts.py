"""Which of the calibrated procedure's links become edges."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from grnflow.core.roles import Roles
from grnflow.engines.cid import constants
from grnflow.engines.cid.paths import Records
from grnflow.stats.arrays import Floats, Labels, Mask, pair_keys

DIRECT = "direct"
AMBIGUOUS = "ambiguous"
"""An edge, as the best account of a real relation, although another source would do as well."""
EXPLAINED = "explained"
NOT_SIGNIFICANT = "not significant"


def merged(links: Records) -> Records:
    """One link for each pair, strongest first, with the worse p_direct if both ends tested it."""
    links = links[np.lexsort((links["turn"], ~links["needed"]))]
    keys = pair_keys(links["source"], links["target"])
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    unique = links[firsts]
    np.fmax.at(unique["p_direct"], places, links["p_direct"])
    return unique[np.lexsort((-unique["score"], unique["p_value"]))]


def verdicts(links: Records, q_values: Floats, roles: Roles, alpha: float, samples: int) -> Labels:
    """The outcome of each of the merged links.

    Between two sources, a link that is not needed, or not shown direct, gives way to any other
    route. To join what would stay apart, those nearest to being shown direct come first.
    """
    admitted = q_values <= alpha
    kept = admitted & links["needed"]
    kept[kept] = ~_replaced(links[kept])
    kept |= admitted & (links["turn"] == 1) & ~np.isin(links["target"], links["target"][kept])
    is_shown = links["p_direct"] <= alpha
    is_spare = admitted & ~(kept & is_shown) & roles.allow(links["target"], links["source"])
    routes = kept & ~is_spare & np.isin(links["target"], roles.sources)
    if len(spare := np.flatnonzero(is_spare)):
        doubts = links["p_direct"] * np.where(
            kept, 1, 1 + (constants.TELLING_SAMPLES / samples) ** 2
        )
        spare = spare[np.argsort(doubts[spare], kind="stable")]
        kept[spare] = _bridges(links[routes], links[spare])
    cases = [kept & is_shown, kept, admitted]
    return np.select(cases, [DIRECT, AMBIGUOUS, EXPLAINED], NOT_SIGNIFICANT).astype(object)


def _replaced(links: Records) -> Mask:
    """The links whose stand-in has a stronger link to the same target."""
    pairs = pd.Index(pair_keys(links["source"], links["target"]))
    places = pairs.get_indexer(pair_keys(links["stand_in"], links["target"]))
    return (places >= 0) & (places < np.arange(len(links)))


def _bridges(routes: Records, spare: Records) -> Mask:
    """The spare links, taken in order, that join genes which would otherwise stay apart."""
    links = np.concatenate([routes, spare])
    ends, places = (links["source"], links["target"]), np.arange(1.0, len(links) + 1)
    forest = minimum_spanning_tree(coo_array((places, ends), shape=(np.max(ends) + 1,) * 2))
    return np.isin(places[len(routes) :], forest.data)
