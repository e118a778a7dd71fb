"""Which of a single-cell file's matrices to read."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from grnflow.core.audit import Audit
from grnflow.errors import UserError, suggest
from grnflow.stats.arrays import evenly

_SEEN_CELLS = 200


def choose_layer(layers: Mapping[str, Any], asked: str | None, owner: str, audit: Audit) -> str:
    """The one asked for, or else `X`. If that is z-scored, the counts or `raw` beside it: scaling
    turns each gene's zeros into a value of its own, which hides the cells' depth.

    The layers are cells x genes, in memory or on disk.
    """
    chosen = asked or "X"
    if chosen not in layers:
        raise UserError(f"{owner} has no layer '{chosen}'. {suggest(chosen, layers)}")
    better = [name for name in layers if "count" in name.lower()] + ["raw"] * ("raw" in layers)
    if not asked and better and _is_z_scored(layers["X"]):
        message = f"{owner}: X is z-scored, so {better[0]} is used. To insist, set layer to X."
        audit.warn("input", message)
        chosen = better[0]
    others = ", ".join(name for name in layers if name != chosen)
    also = f"; it also holds {others}, which layer can choose" if others else ""
    audit.note("input", f"{owner}: values from {chosen}{also}.", file=owner)
    return chosen


def _is_z_scored(matrix: Any) -> bool:
    if hasattr(matrix, "format") or not hasattr(matrix, "shape"):  # sparse, so not centred
        return False
    some = np.asarray(matrix[evenly(matrix.shape[0], _SEEN_CELLS)], float)
    means, spreads = np.abs(some.mean(axis=0)), some.std(axis=0)
    return bool((some < 0).any() and np.median(means) < 0.2 and 0.5 < np.median(spreads) < 1.1)
