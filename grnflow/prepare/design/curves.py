"""A time course that shows in the values alone: samples along a curve through several dimensions.

A hub puts the samples on a line, and two hubs on a plane, so the first component proves nothing.
`profiles` are unit rows of some genes.
"""

import numpy as np
from scipy.linalg import eigh

from grnflow.prepare.design.clusters import MOST_SAMPLES, squared_distances
from grnflow.stats.arrays import Floats, Indices, evenly
from grnflow.stats.transforms import unit_rows

LEAST_MEMORY, LEAST_GENE_MEMORY = 0.7, 0.25
"""The correlation of neighbours along the curve: in the second and third components, and in the
median gene."""
LEAST_DRIFT = 0.15
"""The same within groups: from here on, they are stretches of a curve and no replicates."""
LEAST_STEPS = 8
_TRIED_SAMPLES = 200


def find_course(profiles: Floats) -> Floats | None:
    """Each sample's place along a curve, if one half of the genes draws it and the other agrees."""
    if not LEAST_STEPS <= (samples := profiles.shape[1]) <= MOST_SAMPLES:
        return None
    some = unit_rows(profiles[:, evenly(samples, _TRIED_SAMPLES)])
    other = some[1::2, _along_a_curve(some[::2])]
    if np.median(memory(other)) < LEAST_GENE_MEMORY:
        return None
    if memory(np.linalg.eigh(other.T @ other)[1].T[-3:-1]).min() < LEAST_MEMORY:
        return None
    return np.argsort(_along_a_curve(profiles)).astype(float)


def memory(rows: Floats) -> Floats:
    """The correlation of each row's neighbours."""
    return np.asarray(np.vecdot(unit_rows(rows[:, 1:]), unit_rows(rows[:, :-1])))


def _along_a_curve(profiles: Floats) -> Indices:
    """The samples in order of their angle in the two slowest waves of the graph of neighbours,
    which suits a cycle too. The order begins after its longest step."""
    distances = squared_distances(profiles.T)
    ranks = distances.argsort(axis=1).argsort(axis=1)
    links = np.exp(-np.maximum(ranks, ranks.T) / min(6, len(ranks) / 8)) + 1e-6
    waves = eigh(np.diag(links.sum(axis=1)) - links, subset_by_index=[1, 2])[1]
    order = np.argsort(np.arctan2(*waves.T))
    return np.roll(order, -1 - np.argmax(distances[order, np.roll(order, -1)]))
