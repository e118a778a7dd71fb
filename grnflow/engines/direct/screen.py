"""The pass over all pairs: the dense model's score of each, and every target's shortlist."""

import numpy as np

from grnflow.engines.direct import constants
from grnflow.engines.direct.gibbs import Shortlists
from grnflow.engines.direct.knockouts import Knockouts
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ridge import Ridge
from grnflow.stats.arrays import Floats, Indices, Mask, blocks

_CACHED_VALUES = 100_000


def screen_targets(
    task: tuple[Indices, Mask],
    sources: Indices,
    ridge: Ridge,
    knockouts: Knockouts,
    profiles: Profiles,
) -> tuple[Floats, tuple[Floats, Shortlists]]:
    """The dense scores of the genes that are marked as targets, sources x targets. And over all
    the genes: each source's summed squared score, and the shortlists."""
    targets, is_target = task
    responses = profiles.responses[targets]
    own = np.where(np.isin(targets, sources), np.searchsorted(sources, targets), -1)
    dense = constants.LEAST_PARTIAL + ridge.relative_partials(profiles.damped[targets], own)
    if len(knockouts.rows):
        dense[:, knockouts.rows] *= knockouts.evidence(profiles.levels[targets])
    straight = _products(responses, profiles.levels, sources)
    curved = _products(responses, profiles.u_shapes, sources)
    curved = _marked(curved, straight, responses.shape[1])
    promise = (straight**2 + curved**2) * dense**2
    promise[own >= 0, own[own >= 0]] = -1
    width = min(constants.SHORTLIST, len(sources))
    best = np.sort(np.argpartition(promise, -width)[:, -width:])
    weights = np.stack([np.take_along_axis(term, best, axis=1) for term in (straight, curved)])
    lists = _shortlists(targets, sources[best], weights, profiles)
    return dense[is_target].T, (np.einsum("ts,ts->s", dense, dense), lists)


def _products(responses: Floats, terms: Floats, sources: Indices) -> Floats:
    """Targets x sources, without a copy of all the sources' terms."""
    parts = blocks(len(sources), 256)
    return np.hstack([responses @ terms[sources[part]].T for part in parts])


def _marked(curved: Floats, straight: Floats, samples: int) -> Floats:
    """The U-shapes' coefficients, shrunk to 0 where chance or saturation accounts for them."""
    unexplained = np.maximum(1 - straight**2 - curved**2, constants.NOISE)
    ordinary = (
        unexplained * (constants.U_SHAPE_CHI_SQUARE / samples) + constants.SATURATION * straight**2
    )
    return curved * (1 - ordinary / np.maximum(curved**2, ordinary))


def _shortlists(
    targets: Indices, sources: Indices, weights: Floats, profiles: Profiles
) -> Shortlists:
    """Each candidate enters as its own curve for that target: a weighted sum of its two terms."""
    count, width = sources.shape
    weights[0, ~weights.any(axis=0)] = 1
    weights /= np.linalg.norm(weights, axis=0)
    links = np.empty((count, width), dtype=np.float32)
    overlaps = np.empty((count, width, width), dtype=np.float32)
    for block in blocks(count, _CACHED_VALUES // (width * profiles.levels.shape[1])):
        rows, (straight, curved) = sources[block], weights[:, block]
        curves, has_curve = profiles.levels[rows], curved != 0
        curves[has_curve] *= straight[has_curve, None]
        curves[has_curve] += curved[has_curve, None] * profiles.u_shapes[rows[has_curve]]
        links[block] = (curves @ profiles.responses[targets[block], :, None])[..., 0]
        overlaps[block] = curves @ curves.mT
    overlaps *= 1 - constants.NOISE
    overlaps[:, np.arange(width), np.arange(width)] = 1
    return Shortlists(targets, sources, (1 - constants.NOISE) * links, overlaps)
