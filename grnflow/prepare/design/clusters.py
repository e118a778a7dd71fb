"""Groups of samples that show in the values alone, such as replicates and batches.

Hubs spread the samples over a space without gaps. Groups leave gaps, and count only if they move
most genes. `profiles` are unit rows of some genes.
"""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from grnflow.prepare.design.contrasts import codes, indicators, principal_components
from grnflow.stats.arrays import Floats, Indices, evenly
from grnflow.stats.transforms import unit_rows

LEAST_RATIO = 1.5
"""The median gene must vary this much more between groups than within them."""
MANY_GROUPS = 4
"""No switch of one regulator makes so many. Then the mean gene will do, since few may respond."""
BULK = 0.9
"""Beside a group with this share of the samples, the others are outliers, such as knock-outs."""
MOST_SPREAD, SPREAD_NOISE = 0.5, 0.26
"""Of the members' margins to the next group, over their mean: a cut through a continuum gives
more. Less the noise over the root of the group's size, and it takes three members to tell."""
ROTATIONS, LEAST_GAIN, DEVIATIONS = 8, 1.6, 4
"""Or the groups must outlast those of rotated data, which have the same network and no gaps, by
this factor and by so many standard deviations."""
MOST_SAMPLES = 1000
"""Of more, an even sample is clustered, which shows large groups only."""
_LEAST_SAMPLES = 6


def find_groups(profiles: Floats) -> list[Indices]:
    """Ways to group the samples, from coarse to fine: tissues, say, and the replicates in them."""
    if (groups := _gapped_groups(profiles)) is None:
        return []
    found, inner = [groups], np.zeros(len(groups), dtype=int)
    if (coarser := _gapped_groups(unit_rows(group_means(profiles, groups)))) is not None:
        found.insert(0, coarser[groups])
    for members in indicators(groups).astype(bool):
        if (finer := _gapped_groups(unit_rows(profiles[:, members]))) is not None:
            inner[members] = finer
    return [*found, codes(groups, inner)] if inner.any() else found


def group_means(profiles: Floats, groups: Indices) -> Floats:
    return profiles @ (indicators(groups) / np.bincount(groups)[:, None]).T


def squared_distances(points: Floats) -> Floats:
    products = points @ points.T
    own = products.diagonal()
    return np.maximum(own[:, None] + own - 2 * products, 1e-6 * own.mean() + 1e-30)


def _gapped_groups(profiles: Floats) -> Indices | None:
    if (samples := profiles.shape[1]) < _LEAST_SAMPLES:
        return None
    some = profiles[:, evenly(samples, MOST_SAMPLES)]
    points, distances = principal_components(some), squared_distances(some.T)
    groups, life = _lasting_clusters(distances)
    if not (
        _moves_most_genes(some, groups)
        and (_stand_apart(distances, groups) or _outlasts_rotations(points, life))
    ):
        groups, _ = _lasting_clusters(_denoised(points, len(some)))
        if not (_moves_most_genes(some, groups) and _stand_apart(distances, groups)):
            return None
    if samples > len(groups):  # every sample joins the nearest centre
        centres = group_means(some, groups)
        groups = np.argmax(profiles.T @ centres - np.square(centres).sum(axis=0) / 2, axis=1)
    return codes(groups)


def _denoised(points: Floats, genes: int) -> Floats:
    """Distances in which the components below Marchenko and Pastur's edge add only their mean."""
    strengths, samples = np.square(points).sum(axis=0), len(points)
    strong = strengths > strengths.sum() / (samples - 1) * (1 + np.sqrt(samples / genes)) ** 2
    return squared_distances(points[:, strong]) + 2 * strengths[~strong].sum() / samples


def _lasting_clusters(distances: Floats) -> tuple[Indices, float]:
    """The clusters of an average-linkage tree that last longest, and their samples' mean life:
    the log of the distance at which a cluster joins another, over that at which it forms."""
    count, tree = len(distances), linkage(squareform(distances, checks=False), "average")
    children, heights = tree[:, :2].astype(int), np.log(tree[:, 2])
    lives = np.zeros(2 * count - 1)
    lives[children] = heights[:, None]
    lives[count:] = (lives[count:] - heights) * tree[:, 3]
    lives[:count] = lives[-1] = 0
    best, labels = lives.tolist(), [-1] * len(lives)
    merges = list(enumerate(children.tolist(), start=count))
    for node, (left, right) in merges:
        best[node] = max(best[node], best[left] + best[right])
    for node, (left, right) in reversed(merges):
        if labels[node] < 0 and lives[node] >= best[node] > 0:
            labels[node] = node
        labels[left] = labels[right] = labels[node]
    own = np.array(labels[:count])
    return codes(np.where(own < 0, np.arange(count), own)), best[-1] / count


def _moves_most_genes(profiles: Floats, groups: Indices) -> bool:
    sizes, freedom = np.bincount(groups), groups.max()
    between = np.square(group_means(profiles, groups)) @ sizes
    within = np.vecdot(profiles, profiles) - between
    excess = between * (len(groups) - 1 - freedom) - LEAST_RATIO * within * freedom
    typical = np.mean(excess) if np.sum(sizes > 1) >= MANY_GROUPS else np.median(excess)
    return bool(typical > 0 and sizes.max() <= BULK * len(groups))


def _stand_apart(distances: Floats, groups: Indices) -> bool:
    """Whether, in most groups, the members all lie about equally far from the next group."""
    members, sizes, rows = indicators(groups), np.bincount(groups), np.arange(len(groups))
    apart = (distances @ members.T) / np.maximum(sizes - members.T, 1)
    nearest = (members @ apart + np.diag(np.full(len(sizes), np.inf))).argmin(axis=1)
    margins = apart[rows, nearest[groups]] - apart[rows, groups]
    means = members @ margins / sizes
    variances = members @ (margins - means[groups]) ** 2 / np.maximum(sizes - 1, 1)
    is_tight = np.sqrt(variances) < means * (MOST_SPREAD - SPREAD_NOISE / np.sqrt(sizes))
    weights = np.minimum(sizes, np.sort(sizes)[-2])  # any bulk stands apart from its outliers
    return bool(np.average(is_tight & (sizes > 2), weights=weights) >= 0.75)


def _outlasts_rotations(points: Floats, life: float) -> bool:
    rng, lengths = np.random.default_rng(0), np.linalg.norm(points, axis=0)
    lives = []
    for _ in range(ROTATIONS):
        rotated = np.linalg.qr(rng.normal(size=points.shape)).Q * lengths
        lives.append(_lasting_clusters(squared_distances(rotated))[1])
        if life < 1.2 * np.mean(lives):  # no need to go on
            return False
    return bool(
        life > max(LEAST_GAIN * np.mean(lives), np.mean(lives) + DEVIATIONS * np.std(lives))
    )
