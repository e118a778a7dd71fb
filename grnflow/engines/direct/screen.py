"""The pass over all pairs: the dense model's score of each, and every target's shortlist."""

import numpy as np

from grnflow.engines.common.lags import given_pasts
from grnflow.engines.direct import constants
from grnflow.engines.direct.gibbs import Shortlists
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.rarity import worth
from grnflow.engines.direct.ridge import strengths
from grnflow.engines.direct.sources import Sources, looked_up_overlaps
from grnflow.stats.arrays import Floats, Indices, Mask, blocks
from grnflow.stats.correlations import residuals
from grnflow.stats.rows import products, taken

_CACHED_VALUES = 100_000


def screen_targets(
    task: tuple[Indices, Mask, Mask], sources: Sources, profiles: Profiles
) -> tuple[Floats, Shortlists]:
    """Of some genes, those marked first get their dense scores, sources x genes. Those marked
    second get their shortlists."""
    (genes, is_scored, is_modelled), rows = task, sources.rows
    own = np.where(np.isin(genes, rows), np.searchsorted(rows, genes), -1)
    partials = sources.ridge.relative_partials(taken(profiles.damped_responses, genes), own)
    responses, pasts = taken(profiles.responses, genes), [past[genes] for past in profiles.pasts]
    straight, curved = (
        given_pasts(products(responses, terms), terms, pasts)
        for terms in (sources.levels, sources.u_shapes)
    )
    samples, shares = profiles.levels.shape[1], np.broadcast_to(np.float32(1), straight.shape)
    if profiles.detected is not None:
        shares = worth(straight, profiles.detected[genes], profiles.detected[rows], samples)
        partials *= shares
    targets, own = genes[is_modelled], own[is_modelled]
    plain, shares = (straight[is_modelled], curved[is_modelled]), shares[is_modelled]
    straight, curved = shares * plain[0], shares * _marked(plain[1], plain[0], samples)
    sizes = constants.LEAST_PARTIAL + np.abs(partials[is_modelled])
    promise = (straight**2 + curved**2) * sizes**2
    promise[own >= 0, own[own >= 0]] = -1
    width = min(constants.SHORTLIST, len(rows))
    best = np.sort(np.argpartition(promise, -width)[:, -width:])

    def listed(*terms: Floats) -> Floats:
        return np.stack([np.take_along_axis(term, best, axis=1) for term in terms])

    # Each candidate enters as its own curve for that target: a weighted sum of its two terms.
    weights = listed(straight, curved)
    weights[0, ~weights.any(axis=0)] = 1
    weights /= np.linalg.norm(weights, axis=0)
    if sources.tables is None:
        links, overlaps = _correlate_curves(targets, best, weights, sources, profiles)
    else:
        links = (weights * listed(*plain)).sum(axis=0)
        overlaps = looked_up_overlaps(sources.tables, best, weights)
    overlaps *= 1 - constants.NOISE
    overlaps[:, np.arange(width), np.arange(width)] = 1
    links = (1 - constants.NOISE) * links * listed(shares)[0]
    return strengths(partials[is_scored]).T, Shortlists(targets, rows[best], links, overlaps)


def _marked(curved: Floats, straight: Floats, samples: int) -> Floats:
    """The U-shapes' coefficients, shrunk to 0 where chance or saturation accounts for them."""
    unexplained = np.maximum(1 - straight**2 - curved**2, constants.NOISE)
    ordinary = (
        unexplained * (constants.U_SHAPE_CHI_SQUARE / samples) + constants.SATURATION * straight**2
    )
    return curved * (1 - ordinary / np.maximum(curved**2, ordinary))


def _correlate_curves(
    targets: Indices, places: Indices, weights: Floats, sources: Sources, profiles: Profiles
) -> tuple[Floats, Floats]:
    """With their target, and with each other."""
    count, width = places.shape
    links = np.empty((count, width), dtype=np.float32)
    overlaps = np.empty((count, width, width), dtype=np.float32)
    for block in blocks(count, _CACHED_VALUES // (width * profiles.levels.shape[1])):
        rows, (straight, curved) = places[block], weights[:, block]
        curves, has_curve = sources.levels[rows], curved != 0
        curves[has_curve] *= straight[has_curve, None]
        curves[has_curve] += curved[has_curve, None] * sources.u_shapes[rows[has_curve]]
        if profiles.pasts:
            curves = residuals(curves, [past[targets[block], None] for past in profiles.pasts])
        links[block] = (curves @ profiles.responses[targets[block]][..., None])[..., 0]
        overlaps[block] = curves @ curves.mT
    return links, overlaps
