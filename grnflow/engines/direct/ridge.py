"""Ridge partial correlations of every source with any target, as one matrix product.

With unit rows X and K = (XX' + ridge I)^-1, a target y has the coefficients K X y. Dividing each
by the root of its K_ss makes them comparable, as partial correlations are. If the target is itself
source t, leaving it out of X divides its other coefficients by ridge K_tt.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve

from grnflow.engines.direct import constants
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.rows import BLOCK_VALUES, Matrix, products, row_blocks


class Ridge(NamedTuple):
    """What ridge regression on one set of sources needs to score any target."""

    sources: Matrix
    weights: Floats
    """K, or with more sources than samples K X; each row over the root of its K_ss."""
    unique: Floats
    """Each source's ridge K_ss: the share of it that the others leave unexplained."""
    unrelated: float
    """The mean square of the scores of a target that has nothing to do with them."""
    clarity: float
    """Near 0, noise alone sets the scale: a target's typical score would only count against it."""

    @classmethod
    def of(cls, sources: Matrix, clarity: float = 1) -> "Ridge":
        """From centred unit rows. The system solved has the size of their shorter side."""
        count, samples = sources.shape
        ridge = constants.RIDGE * max(1, count / samples) / clarity
        if count <= samples:
            gram = products(sources, sources)
            weights = _solved(gram.copy(), ridge, np.eye(count, dtype="f"))
            unique, squares = ridge * weights.diagonal(), np.vecdot(weights @ gram, weights)
        else:
            sources = sources[:]
            weights = np.ascontiguousarray(_solved(sources.T @ sources, ridge, sources.T).T)
            unique, squares = 1 - np.vecdot(weights, sources), np.vecdot(weights, weights)
        weights *= np.sqrt(ridge / unique)[:, None]
        return cls(
            sources, weights, unique, float(np.mean(squares * ridge / unique)) / samples, clarity
        )

    def filters(self, order: Indices) -> Floats:
        """Sources x samples in some order: the rows of K X, scaled as the `weights` are."""
        count, samples = self.sources.shape
        if count > samples:
            return np.take(self.weights, order, axis=1)
        found = np.empty((count, samples), self.weights.dtype)
        for part in row_blocks(self.sources, 2 * BLOCK_VALUES):
            found[part] = np.take(self.sources[part], order, axis=1)
        for part in blocks(samples, BLOCK_VALUES // count):
            found[:, part] = self.weights @ found[:, part]
        return found

    def relative_partials(self, targets: Matrix, own: Indices) -> Floats:
        """Targets x sources: each partial correlation, over its target's typical one.

        `own` is each target's place among the sources, or -1. The typical size is a root mean
        square, which counts a few unrelated sources too, so that a lone source can stand out.
        """
        count, samples = self.sources.shape
        seen = products(targets, self.sources) if count <= samples else targets[:]
        partial = seen @ self.weights.T
        both = np.flatnonzero(own >= 0)
        partial[both, own[both]] = 0
        partial[both] /= self.unique[own[both], None]
        squares = (
            np.einsum("ts,ts->t", partial, partial) + constants.UNRELATED_SOURCES * self.unrelated
        )
        typical = squares / (count + constants.UNRELATED_SOURCES)
        partial /= np.sqrt(self.clarity * typical + (1 - self.clarity) * self.unrelated)[:, None]
        return partial


def _solved(gram: Floats, ridge: float, right: Floats) -> Floats:
    gram[np.diag_indices_from(gram)] += ridge
    return np.asarray(solve(gram, right, assume_a="pos", overwrite_a=True, check_finite=False))


def strengths(partials: Floats) -> Floats:
    """The size of each partial correlation, with a lean to activation."""
    return np.abs(partials) + constants.ACTIVATION_LEAN * partials
