"""What both procedures hand to assembly: each start gene's steps, and why its path ended."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.stats.arrays import Indices

Records = NDArray[np.void]

STEP: list[tuple[str, Any]] = [
    ("start", np.int32),
    ("step", np.int32),
    ("near", np.int32),  # the gene on the path
    ("far", np.int32),  # the gene linked to it
    ("layer", np.int32),
    ("sign", np.int8),
    ("score", float),
    ("p_value", float),
    ("q_value", float),
    ("cid", float),  # of near, given far
    ("cid_reverse", float),
    ("leans_back", bool),  # whether the asymmetry of the two says that far regulates near
    ("runner_up_source", np.int32),  # -1 if there is none
    ("runner_up_target", np.int32),
    ("runner_up_score", float),
    ("runner_up_p_value", float),
]
"""The fields of a step. Genes are rows of the matrix. A procedure may add p-values of its own."""


@dataclass(frozen=True)
class Paths:
    """The outcome of a procedure."""

    steps: Records
    """In the order of start genes, then of steps."""
    stops: Mapping[int, str]
    """For each start gene, a clause that says why its path ended."""
    ranking: Ranking
    empty_reason: str
    """Used only if there are no steps."""
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)


def start_genes(roles: Roles) -> Indices:
    """The rows that paths grow from: those of `start`, or every source."""
    return roles.named.get("start", roles.sources)
