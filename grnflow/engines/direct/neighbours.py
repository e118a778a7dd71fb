"""Pooling a target's evidence with that of the genes most like it.

Genes that move together mostly share their regulators, and their noise is their own.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from grnflow.engines.direct import constants
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.damping import MOST_PROGRAMMES, strongest_loadings
from grnflow.stats.largest import largest
from grnflow.stats.rows import Matrix

_TASK_PAIRS = 4_000_000


class Neighbours(NamedTuple):
    """Both are targets x members. A target is its own first member."""

    members: Indices
    weights: Floats
    """Each row sums to 1."""

    @classmethod
    def of(cls, damped: Matrix, targets: Indices, context: Context) -> "Neighbours":
        """Of many samples, the strongest programmes are enough to find them."""
        if min(damped.shape) > 2 * MOST_PROGRAMMES:
            damped = strongest_loadings(damped)
        tasks = [targets[part] for part in blocks(len(targets), _TASK_PAIRS // len(damped))]
        found = context.map("Finding neighbours", _nearest, tasks, damped[:])
        members, correlations = map(np.concatenate, zip(*found, strict=True))
        own = np.full(len(targets), constants.OWN_WEIGHT, np.float32)
        weights = np.column_stack([own, correlations.clip(0) ** 2])
        return cls(np.column_stack([targets, members]), weights / weights.sum(axis=1)[:, None])

    def of_columns(self, columns: Indices) -> "Neighbours":
        return Neighbours(self.members[columns], self.weights[columns])

    def pooling(self, genes: Indices) -> csr_array:
        """These sorted genes x the targets: the weights."""
        count, width = self.members.shape
        places = np.searchsorted(genes, self.members).ravel(), np.arange(count).repeat(width)
        return csr_array((self.weights.ravel(), places), (len(genes), count))


def _nearest(targets: Indices, damped: Floats) -> tuple[Indices, Floats]:
    correlations = damped @ damped[targets].T
    correlations[targets, np.arange(len(targets))] = -1
    return largest(correlations, min(constants.NEIGHBOURS, len(damped) - 1))
