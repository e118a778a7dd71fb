"""What the other genes say of each pair. No feature knows whether the prior holds that pair."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, hstack

from grnflow.engines.common.prior_evidence import constants
from grnflow.engines.common.prior_evidence.regulons import Regulons
from grnflow.runtime.context import Context
from grnflow.stats.activity import left_out_correlations
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.damping import MOST_PROGRAMMES, strongest_loadings
from grnflow.stats.rows import Matrix

_TASK_PAIRS = 4_000_000
_CACHED_GENES = 8
_ACTIVITY_UNIT = 0.1


class ActivityFeature:
    """How each gene follows a regulon's other targets, in the ways that its members do."""

    def __init__(self, regulons: Regulons, damped: Floats) -> None:
        self.regulons, self.profiles = regulons, damped
        self.sums = regulons.activities(damped)
        lengths = np.maximum(np.linalg.norm(self.sums, axis=1), 1e-9)
        self.typical = (self.sums @ damped.mean(axis=0) / lengths)[:, None]
        activated = (1 + regulons.signed.mean(axis=1) / regulons.densities) / 2
        self.repressed = 1 - activated.clip(0, 1)[:, None]

    def __call__(self, genes: Indices) -> Floats:
        """Regulators x these genes."""
        own = self.regulons.excess(genes, signed=True)
        r = left_out_correlations(self.sums, own, self.profiles[genes])
        r = (r - self.typical).clip(-1, 1) / _ACTIVITY_UNIT
        if not self.repressed.any():
            return r
        return np.log((1 - self.repressed) * np.exp(r) + self.repressed * np.exp(-r))


@dataclass(frozen=True)
class Features:
    """Called with some of its genes, it gives the activity's feature and the neighbourhood's."""

    regulons: Regulons
    activity: ActivityFeature
    genes: Indices
    neighbours: csc_array
    """All genes x its own."""

    @classmethod
    def of(cls, regulons: Regulons, rows: Matrix, genes: Indices, context: Context) -> "Features":
        """For some sorted genes. Of many samples, the strongest programmes are enough."""
        if rows.shape[1] > MOST_PROGRAMMES:
            damped = strongest_loadings(rows)
            damped /= np.linalg.norm(damped, axis=1, keepdims=True)
        else:
            damped = rows[:]
        tasks = [genes[part] for part in blocks(len(genes), _TASK_PAIRS // len(damped))]
        found = context.map("Finding neighbours", neighbour_weights, tasks, damped)
        return cls(regulons, ActivityFeature(regulons, damped), genes, hstack(list(found)))

    def __call__(self, genes: Indices) -> Floats:
        """2 x regulators x these genes."""
        return np.array([self.activity(genes), self.neighbourhood(genes)], dtype=np.float32)

    def neighbourhood(self, genes: Indices) -> Floats:
        """How much more of the gene's closest genes the regulon holds than chance would give."""
        regulons, weights = self.regulons, self.neighbours[:, np.searchsorted(self.genes, genes)]
        expected = np.outer(regulons.densities * weights.shape[0], regulons.shares @ weights)
        excess = (regulons.strengths @ weights).toarray() - expected
        return np.asarray(np.arcsinh(excess / constants.TELLING_EXCESS))


def neighbour_weights(genes: Indices, profiles: Floats) -> csc_array:
    """All genes x these: the weights with which its neighbours predict anything about a gene.

    They are those of kernel ridge regression on squared correlations, so a repressed gene is close
    to an activated one, and neighbours that copy each other share their weight.
    """
    count, places = min(constants.NEIGHBOURS, len(profiles) - 1), np.arange(len(genes))
    likeness = np.square(profiles[genes] @ profiles.T)
    likeness[places, genes] = -1
    nearest = np.sort(np.argpartition(likeness, -count)[:, -count:])
    weights = likeness[places[:, None], nearest]
    ridge = constants.NEIGHBOUR_RIDGE * np.eye(count, dtype=np.float32)
    for block in blocks(len(genes), _CACHED_GENES):
        others = profiles[nearest[block]]
        kernels = np.square(others @ others.mT) + ridge
        weights[block] = np.linalg.solve(kernels, weights[block, :, None])[..., 0]
    starts = count * np.arange(len(genes) + 1)
    return csc_array((weights.ravel(), nearest.ravel(), starts), (len(profiles), len(genes)))
