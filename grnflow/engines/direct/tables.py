"""The tested pairs as the tables of a result: the edges, and those that were rejected."""

import numpy as np
import pandas as pd

from grnflow.core.expression import Expression
from grnflow.core.network import edge_table
from grnflow.core.rivals import Rivals
from grnflow.engines.common.arrows import Arrows
from grnflow.engines.common.job import Job
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ranking import Ranked
from grnflow.engines.direct.stability import stabilities

_REJECTED_COLUMNS = ["source", "target", "score", "p_value", "q_value", "partial_correlation"]
_REJECTED_COLUMNS += ["reason", "lead", "effect", "expression_factor", "activity_correlation"]
_REJECTED_COLUMNS += ["rival_count", "rivals"]


def edge_list(
    job: Job,
    pairs: pd.DataFrame,
    ranked: Ranked,
    profiles: Profiles,
    arrows: Arrows,
    rivals: Rivals,
) -> pd.DataFrame:
    """The pairs that passed, with their stability, direction and rivals."""
    sources, targets = pairs["source"].to_numpy(), pairs["target"].to_numpy()
    places = np.searchsorted(job.roles.targets, targets), pairs["turn"].to_numpy()
    pairs = pairs.drop(columns="turn").reset_index(drop=True)
    at = pairs.columns.get_loc("probability")
    pairs.insert(at, "stability", stabilities(job, ranked, profiles, *places))
    ways, rules = arrows(sources, targets)
    by_roles = ~job.roles.allow(targets, sources)
    turned = (ways < 0) & ~by_roles
    sources, targets = np.where(turned, [targets, sources], [sources, targets])
    pairs = pairs.assign(
        source=sources,
        target=targets,
        directed=by_roles | (ways != 0),
        oriented_by=np.where(by_roles, "roles", rules),
    )
    if effects := arrows.effects:  # of the source as it now stands
        is_known = effects.places(sources) >= 0
        pairs["effect"] = np.where(is_known, effects.whole(sources, targets), np.nan)
    # An experiment has singled out its source, and no correlation describes a U-shape.
    is_judged = (rules != "perturbation") & (pairs["sign"].to_numpy() != 0)
    pairs = pairs.join(rivals.of_edges(sources, targets, is_judged))
    return edge_table(**_named(pairs, job.expression))


def rejected_list(pairs: pd.DataFrame, rivals: Rivals) -> pd.DataFrame:
    """The pairs that failed. A target's best source has its rivals, if it was tested."""
    best = pairs[(pairs["turn"] == 0) & pairs["partial_correlation"].notna()]
    found = rivals.of_pairs(best["source"].to_numpy(), best["target"].to_numpy())
    pairs = pairs.join(found.astype({"rival_count": "Int64"}).set_axis(best.index))
    return _named(pairs.fillna({"rivals": ""}), rivals.expression).filter(_REJECTED_COLUMNS)


def _named(pairs: pd.DataFrame, expression: Expression) -> pd.DataFrame:
    ends = {end: expression.genes[pairs[end]] for end in ("source", "target")}
    return pairs.assign(**ends).reset_index(drop=True)
