"""How well a prior agrees with the expression, against the same prior with its targets shuffled.

Three things can show it: a regulator's targets move together, or at least in step with or against
each other, or they follow its transcript. Each is a sum of products, whose mean and variance over
shuffles are known (Mantel's test). Genes are shuffled and samples are not, so the test holds
whatever the design.
"""

from typing import NamedTuple

import numpy as np

from grnflow.engines.common.prior_evidence import constants
from grnflow.engines.common.prior_evidence.regulons import Regulons
from grnflow.stats.arrays import Floats, evenly, same_genes
from grnflow.stats.damping import damp, robust_profiles
from grnflow.stats.sparse import Held, thinned

_LEAST_GENES = 5


class Agreement(NamedTuple):
    z: float
    """The strongest of the three, in standard deviations."""
    signs_mislead: bool
    """Whether the regulons move together clearly better without the prior's signs."""


def agreement(regulons: Regulons, values: Held) -> Agreement:
    genes, _ = regulons.sample(constants.JUDGED_GENES)
    if len(genes) < _LEAST_GENES:
        return Agreement(0, False)
    rows = np.union1d(genes, regulons.regulators)
    some = thinned(values, rows, evenly(values.shape[1], constants.JUDGED_SAMPLES))
    profiles = robust_profiles(some).astype(np.float32)
    profiles[profiles.any(axis=1)] = damp(profiles[profiles.any(axis=1)])
    targets, sources = (profiles[np.searchsorted(rows, r)] for r in (genes, regulons.regulators))
    correlations, excess = targets @ targets.T, regulons.excess(genes)
    squares, correlations = _centre(correlations**2), _centre(correlations)
    kinship = _Kinship(excess)
    together = signed = kinship.agreement(correlations)
    if regulons.signs.nnz:
        signed = _Kinship(regulons.excess(genes, signed=True)).agreement(correlations)
    signs_mislead = together - signed > constants.NO_TRUST
    links = np.abs(sources @ targets.T)
    links[same_genes(regulons.regulators, genes)] = np.nan
    z = max(
        together if signs_mislead else signed,
        kinship.agreement(squares),
        _link_agreement(excess, links),
    )
    return Agreement(z, signs_mislead)


class _Kinship:
    """For each two genes: how many more regulators they share than chance would give them."""

    def __init__(self, excess: Floats) -> None:
        excess = excess - excess.mean(axis=1, keepdims=True)
        self.sizes, self.pairs = np.vecdot(excess.T, excess.T), _centre(excess.T @ excess)
        sizes, squares = self.sizes.astype(float), np.vecdot(self.pairs, self.pairs)
        self.scale = squares.sum(dtype=float) / max(sizes.sum() ** 2 - sizes @ sizes, 1e-30)

    def agreement(self, likeness: Floats) -> float:
        """The z of its products with a centred likeness, summed over pairs of different genes.

        A gene with many edges has larger kinships with all, which the variance allows for.
        """
        variance = 2 * self.scale * (self.sizes @ likeness**2 @ self.sizes)
        products = np.vecdot(self.pairs, likeness).sum(dtype=float)
        return float(products / np.sqrt(max(variance, 1e-12)))


def _centre(pairs: Floats) -> Floats:
    """In place: a symmetric matrix loses its diagonal, and each row's other cells sum to 0."""
    count, sums = len(pairs), pairs.sum(axis=1) - np.diagonal(pairs)
    effects = (sums - sums.sum() / (2 * count - 2)) / (count - 2)
    pairs -= effects
    pairs -= effects[:, None]
    np.fill_diagonal(pairs, 0)
    return pairs


def _link_agreement(excess: Floats, links: Floats) -> float:
    """The z of the prior's edges, weighed by each regulator's own link with the target."""
    links = np.nan_to_num(links - np.nanmean(links, axis=1, keepdims=True))
    variance = np.vecdot(excess, excess) @ np.mean(links**2, axis=1)
    return float(np.sum(excess * links, dtype=float) / np.sqrt(max(variance, 1e-12)))
