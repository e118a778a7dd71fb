"""Which of a single-cell file's matrices to read."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from grnflow.core.audit import Audit
from grnflow.errors import UserError, suggest
from grnflow.stats.arrays import evenly

_SEEN_CELLS = 200
_TRANSFORMED = re.compile(r"log|norm|scal", re.IGNORECASE)


def choose_layer(
    layers: Mapping[str, Any], asked: str | None, owner: str, audit: Audit, cells_axis: int = 0
) -> str:
    """The one asked for, or else `X`. If that is z-scored, the counts or `raw` beside it: scaling
    turns each gene's zeros into a value of its own, which hides the cells' depth.

    The layers lie in memory or on disk.
    """
    chosen = asked or "X"
    if chosen not in layers:
        raise UserError(f"{owner} has no layer '{chosen}'. {suggest(chosen, layers)}")
    rivals = [] if asked else _likely_counts(layers)
    if rivals and _is_z_scored(layers["X"], cells_axis):
        chosen = next((one for one in rivals if not _is_z_scored(layers[one], cells_axis)), "X")
        if chosen != "X":
            message = f"{owner}: X is z-scored, so {chosen} is used. To insist, set layer to X."
            audit.warn("input", message)
    others = ", ".join(name for name in layers if name != chosen)
    also = f"; it also holds {others}, which layer can choose" if others else ""
    audit.note("input", f"{owner}: values from {chosen}{also}.", file=owner)
    return chosen


def _likely_counts(layers: Mapping[str, Any]) -> list[str]:
    """The plainest name first, whatever order the layers are stored in; then `raw`."""
    names = [name for name in layers if "count" in name.lower()]
    names.sort(key=lambda name: (bool(_TRANSFORMED.search(name)), len(name), name))
    return names + ["raw"] * ("raw" in layers)


def _is_z_scored(matrix: Any, cells_axis: int) -> bool:
    if hasattr(matrix, "format") or not hasattr(matrix, "shape"):  # sparse, so not centred
        return False
    cells = evenly(matrix.shape[cells_axis], _SEEN_CELLS)
    some = np.asarray(matrix[:, cells] if cells_axis else matrix[cells], float)
    means, spreads = np.abs(some.mean(axis=cells_axis)), some.std(axis=cells_axis)
    return bool((some < 0).any() and np.median(means) < 0.2 and 0.5 < np.median(spreads) < 1.1)
