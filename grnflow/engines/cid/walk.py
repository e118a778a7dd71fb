"""Following known links outwards from every start gene at once."""

from typing import Any

import numpy as np

from grnflow.core.roles import Roles
from grnflow.engines.cid.paths import Records
from grnflow.errors import counted
from grnflow.stats.arrays import Indices


def walk(
    sources: Indices, targets: Indices, roles: Roles, starts: Indices, layers: int, step: Any
) -> tuple[Records, Indices, dict[int, str]]:
    """The steps (of dtype `step`), the link that each follows, and why each path ended.

    A path takes each link once, layer by layer, in the order in which the links are given. It goes
    against a link only where the roles allow that direction too.
    """
    two_way = np.flatnonzero(roles.allow(targets, sources))
    links = np.append(np.arange(len(sources)), two_way)
    near, far = np.append(sources, targets[two_way]), np.append(targets, sources[two_way])
    order = np.argsort(near, kind="stable")
    links, near, far = links[order], near[order], far[order]

    owners, frontier = starts, starts
    seen = _keys(owners, frontier)
    found: list[list[Indices]] = []
    while len(frontier) and len(found) < layers:
        begins, ends = np.searchsorted(near, frontier), np.searchsorted(near, frontier, "right")
        sizes = ends - begins
        arcs = np.arange(sizes.sum()) + np.repeat(ends - np.cumsum(sizes), sizes)
        owners = np.repeat(owners, sizes)
        found.append([owners, np.full(len(arcs), len(found) + 1), arcs])
        reached = np.setdiff1d(_keys(owners, far[arcs]), seen)
        seen = np.append(seen, reached)
        owners, frontier = reached >> 32, reached & 0xFFFFFFFF
    cut = set(owners[np.isin(frontier, roles.sources)].tolist())

    owners, depths, arcs = np.concatenate(found, axis=1)
    firsts = np.unique(_keys(owners, links[arcs]), return_index=True)[1]
    firsts = firsts[np.lexsort((depths[firsts], owners[firsts]))]
    owners, arcs = owners[firsts], arcs[firsts]
    steps = np.zeros(len(arcs), step)
    steps["start"], steps["layer"] = owners, depths[firsts]
    steps["step"] = np.arange(1, len(arcs) + 1) - np.searchsorted(owners, owners)
    steps["near"], steps["far"] = near[arcs], far[arcs]

    stops = dict.fromkeys(starts.tolist(), "no target has a significant, direct link to it")
    stops |= dict.fromkeys(owners.tolist(), "no further gene has a significant, direct link to it")
    stops |= dict.fromkeys(cut, f"it reached the limit of {counted(layers, 'layer')}")
    return steps, links[arcs], stops


def _keys(owners: Indices, items: Indices) -> Indices:
    return owners.astype(np.int64) << 32 | items
