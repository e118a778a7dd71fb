"""From the steps of all paths to directed edges and the table of paths."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from grnflow.core.network import edge_table
from grnflow.core.roles import Roles
from grnflow.engines.cid import constants
from grnflow.engines.cid.paths import STEP, Records
from grnflow.engines.common.arrows import Arrows
from grnflow.stats.arrays import Indices, Labels, Mask, pair_keys

Orient = Literal["roles", "asymmetry", "hubs", "time"]


def assemble(
    steps: Records, genes: Labels, roles: Roles, known: Arrows, orient: Orient
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The edges and the paths.

    An edge shows the evidence of its most significant step. Where paths disagree on its direction,
    it follows the majority, but counts as undirected. Of equal steps, that from a hub is listed.
    """
    keys = pair_keys(steps["near"], steps["far"])
    reach = np.bincount(steps["near"])[steps["near"]]
    order = np.lexsort((-reach, steps["layer"], -steps["score"], steps["p_value"]))
    _, firsts, places = np.unique(keys[order], return_index=True, return_inverse=True)
    edge_of = places[np.argsort(order)]
    best = steps[order[firsts]]

    by_roles = ~roles.allow(steps["far"], steps["near"])
    ways, rules = known(best["near"], best["far"])
    facing = np.where(steps["near"] == best["near"][edge_of], 1, -1)
    shown = ways[edge_of] * facing
    arrows = np.select([by_roles, shown != 0], [1, shown], _arrows(steps, best, orient))
    agreement = arrows * facing
    along, against = (
        np.bincount(edge_of[agreement == way], minlength=len(best)) for way in (1, -1)
    )
    conflict, directed = (along > 0) & (against > 0), (along > 0) != (against > 0)
    causes = [by_roles[order[firsts]], ways != 0, conflict, directed]
    reasons = causes, ["roles", rules.astype(str), "conflict", orient], "none"
    np.minimum.at(best["layer"], edge_of, steps["layer"])

    columns = _evidence(best, against > along, directed, genes)
    columns["oriented_by"] = np.select(*reasons).astype(object)
    columns["paths"] = np.bincount(edge_of, minlength=len(best))
    columns["paths_reversed"] = np.minimum(along, against)
    listing = np.lexsort((firsts, best["layer"]))
    edges = edge_table(**{name: column[listing] for name, column in columns.items()})
    return edges, _path_table(steps, arrows, genes)


def _arrows(steps: Records, edges: Records, orient: Orient) -> Indices:
    """What a rule says of each step: 1 for near to far, -1 for far to near, 0 for neither."""
    if orient == "asymmetry":
        return np.where(steps["leans_back"], -1, 1)
    if orient == "hubs":
        neighbours = np.bincount(np.append(edges["near"], edges["far"]))
        lead = neighbours[steps["near"]] - neighbours[steps["far"]]
        return np.sign(lead) * (np.abs(lead) >= constants.HUB_MARGIN)
    return np.zeros(len(steps), dtype=int)


def _evidence(steps: Records, turned: Mask, directed: Mask, genes: Labels) -> dict[str, Any]:
    """The columns that edges and paths share. A turned step is listed from far to near."""

    def facing(forward: str, backward: str) -> Any:
        return np.where(turned, steps[backward], steps[forward])

    own = (steps.dtype.names or ())[len(STEP) :]
    return {
        "source": genes[facing("near", "far")],
        "target": genes[facing("far", "near")],
        "directed": directed,
        **{name: steps[name] for name in ("sign", "score", "p_value", "q_value", "layer", *own)},
        "cid": facing("cid", "cid_reverse"),
        "cid_reverse": facing("cid_reverse", "cid"),
    }


def _path_table(steps: Records, arrows: Indices, genes: Labels) -> pd.DataFrame:
    names = np.append(genes, np.array([None]))  # so that -1 is no gene
    columns = {"start": genes[steps["start"]], "step": steps["step"], "added": genes[steps["far"]]}
    columns |= _evidence(steps, arrows < 0, arrows != 0, genes)
    columns |= {name: names[steps[name]] for name in ("runner_up_source", "runner_up_target")}
    columns |= {name: steps[name] for name in ("runner_up_score", "runner_up_p_value")}
    return pd.DataFrame(columns)
