"""Depth in a panel of a few genes, where no average over them is depth alone.

An estimate holds the genes' own noise, so dividing by it links them negatively, and dividing by
less leaves depth in. A draw from depth's posterior does neither: unrelated genes are as
independent given the draw as given the true depth.
"""

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from grnflow.core.view import View, present
from grnflow.prepare.low_counts import fit_counts, upper_tails
from grnflow.prepare.order import find_order
from grnflow.stats.arrays import Floats
from grnflow.stats.correlations import correlation_p_values
from grnflow.stats.transforms import normal_scores, unit_rows

_LEVELS = 300
_ROUNDS = 30
_FIRST_SIZE = 5.0
_LARGEST_GUESS = 50.0
_BY_CHANCE = 0.005
_HALVINGS = 10


def panel_factors(counts: Floats, rng: Generator) -> Floats:
    """Each sample's depth, from genes x samples."""
    rows, columns, _ = find_order(View.whole(counts), np.zeros(len(counts), object), None)
    counts = counts[np.ix_(rows, columns)]
    logs, filled = _drawn_depths(counts, rng)
    pathways = _pathways(logs, normal_scores(upper_tails(np.rint(filled), np.exp(logs), rng)))
    if len(pathways):
        logs -= pathways @ logs @ pathways
        logs *= _needed_share(filled, logs)
    return np.asarray(np.exp(logs)[np.argsort(columns)])


def _drawn_depths(counts: Floats, rng: Generator) -> tuple[Floats, Floats]:
    """Log depths, and the counts with each gap at its expected value.

    By stochastic EM, for negative binomial genes and any spread of depth over a grid of levels.
    """
    reads, is_seen = present(counts), ~np.isnan(counts)
    means, sizes = np.nanmean(counts, axis=1, keepdims=True), np.full((len(counts), 1), _FIRST_SIZE)
    spread = _depth_spread(np.where(is_seen, counts, means) / means, np.minimum(means[:, 0], 5))
    totals = np.log((reads.sum(axis=0) + 0.5) / (means[:, 0] @ is_seen + 0.5))
    levels = np.linspace(min(totals.min(), -4 * spread), max(totals.max(), 3 * spread), _LEVELS)
    prior = softmax(
        -np.log1p((levels / spread) ** 2 / 8) * 4.5
    )  # Student's t, to allow stray samples
    for _ in range(_ROUNDS):
        odds = means * np.exp(levels) / sizes
        fit = -reads.T @ np.log1p(1 / odds) - is_seen.T @ (sizes * np.log1p(odds))
        posterior = softmax(fit + np.log(prior + 1e-12), axis=1)
        prior = posterior.mean(axis=0)
        below = posterior.cumsum(axis=1)[:, :-1] < rng.random((len(posterior), 1))
        logs: Floats = levels[below.sum(axis=1)]
        filled = np.where(is_seen, counts, means * np.exp(logs))
        means, sizes = fit_counts(filled, np.exp(logs), np.minimum(sizes, _LARGEST_GUESS))
    return logs, filled


def _depth_spread(ratios: Floats, weights: Floats) -> float:
    """The standard deviation of log depth, from the mean product of two different genes."""
    pairs = np.outer(weights, weights) - np.diag(weights**2)
    product = np.average(ratios @ ratios.T / ratios.shape[1], weights=pairs)
    return float(np.sqrt(np.log(max(product, 1.0001))))


def _pathways(logs: Floats, residuals: Floats) -> Floats:
    """The orthonormal profiles of shared regulation, of which the log depths hold a part.

    Depth moves all genes alike and a pathway only some, so a pathway also shows in the residuals:
    as a component too strong for chance, or as one that clearly follows the depths.
    """
    genes, samples = residuals.shape
    _, strengths, components = np.linalg.svd(unit_rows(residuals), full_matrices=False)
    r = components @ unit_rows(logs)
    is_strong = strengths > 1 + np.sqrt(genes / (samples - 1))
    follows = correlation_p_values(r, samples - 2) < _BY_CHANCE / len(r)
    return np.asarray(components[(is_strong | follows) & (strengths > 1e-6)])


def _needed_share(counts: Floats, logs: Floats) -> float:
    """The share of the log depths whose removal leaves the median pair of genes uncorrelated."""
    pairs, low, high = np.triu_indices(len(counts), 1), 0.0, 1.0
    for _ in range(_HALVINGS):
        share = (low + high) / 2
        scaled = unit_rows(counts / np.exp(share * logs))
        low, high = (share, high) if np.median((scaled @ scaled.T)[pairs]) > 0 else (low, share)
    return high
