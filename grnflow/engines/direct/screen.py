"""The pass over all pairs: the dense model's score of each, and every target's shortlist."""

import numpy as np

from grnflow.engines.common.lags import given_pasts
from grnflow.engines.direct import constants
from grnflow.engines.direct.gibbs import Shortlists
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.rarity import worth
from grnflow.engines.direct.ridge import Ridge, strengths
from grnflow.stats.arrays import Floats, Indices, Mask, blocks
from grnflow.stats.correlations import residuals

_CACHED_VALUES = 100_000


def screen_targets(
    task: tuple[Indices, Mask, Mask], sources: Indices, ridge: Ridge, profiles: Profiles
) -> tuple[Floats, Shortlists]:
    """Of some genes, those marked first get their dense scores, sources x genes. Those marked
    second get their shortlists."""
    genes, is_scored, is_modelled = task
    own = np.where(np.isin(genes, sources), np.searchsorted(sources, genes), -1)
    partials = ridge.relative_partials(profiles.damped_responses[genes], own)
    straight = _correlations(profiles, genes, profiles.levels, sources)
    curved = _correlations(profiles, genes[is_modelled], profiles.u_shapes, sources)
    samples, shares = profiles.levels.shape[1], np.broadcast_to(np.float32(1), straight.shape)
    if profiles.detected is not None:
        shares = worth(straight, profiles.detected[genes], profiles.detected[sources], samples)
        partials *= shares
    targets, own = genes[is_modelled], own[is_modelled]
    straight, shares = straight[is_modelled], shares[is_modelled]
    straight, curved = shares * straight, shares * _marked(curved, straight, samples)
    sizes = constants.LEAST_PARTIAL + np.abs(partials[is_modelled])
    promise = (straight**2 + curved**2) * sizes**2
    promise[own >= 0, own[own >= 0]] = -1
    width = min(constants.SHORTLIST, len(sources))
    best = np.sort(np.argpartition(promise, -width)[:, -width:])
    weights = np.stack([np.take_along_axis(term, best, axis=1) for term in (straight, curved)])
    lists = _shortlists(targets, sources[best], weights, profiles)
    links = lists.links * np.take_along_axis(shares, best, axis=1)
    return strengths(partials[is_scored]).T, lists._replace(links=links)


def _correlations(profiles: Profiles, targets: Indices, terms: Floats, sources: Indices) -> Floats:
    """Targets x sources, without a copy of all the sources' terms."""
    responses, pasts = profiles.responses[targets], [past[targets] for past in profiles.pasts]
    parts = (terms[sources[part]] for part in blocks(len(sources), 256))
    return np.hstack([given_pasts(responses @ part.T, part, pasts) for part in parts])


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
        if profiles.pasts:
            curves = residuals(curves, [past[targets[block], None] for past in profiles.pasts])
        links[block] = (curves @ profiles.responses[targets[block], :, None])[..., 0]
        overlaps[block] = curves @ curves.mT
    overlaps *= 1 - constants.NOISE
    overlaps[:, np.arange(width), np.arange(width)] = 1
    return Shortlists(targets, sources, (1 - constants.NOISE) * links, overlaps)
