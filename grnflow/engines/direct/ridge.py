"""Ridge partial correlations of every source with any target, as one matrix product.

With unit rows X and K = (XX' + ridge I)^-1, a target y has the coefficients K X y. Dividing each
by the root of its K_ss makes them comparable, as partial correlations are. If the target is itself
source t, leaving it out of X divides its other coefficients by ridge K_tt.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve

from grnflow.engines.direct import constants
from grnflow.stats.arrays import Floats, Indices


class Ridge(NamedTuple):
    """What ridge regression on one set of sources needs to score any target."""

    filters: Floats
    """Sources x samples: K X, each row over the root of its K_ss."""
    unique: Floats
    """Each source's ridge K_ss: the share of it that the others leave unexplained."""

    @classmethod
    def of(cls, sources: Floats) -> "Ridge":
        """From centred unit rows. The system solved has the size of their shorter side."""
        count, samples = sources.shape
        ridge = constants.RIDGE * max(1, count / samples)
        short = sources if count <= samples else sources.T
        gram = short @ short.T
        gram[np.diag_indices_from(gram)] += ridge
        solved = solve(gram, short, assume_a="pos", overwrite_a=True, check_finite=False)
        filters = np.ascontiguousarray(solved if count <= samples else solved.T)
        unique = 1 - np.einsum("sn,sn->s", filters, sources)
        filters *= np.sqrt(ridge / unique)[:, None]
        return cls(filters, unique)

    def relative_partials(self, targets: Floats, own: Indices) -> Floats:
        """Targets x sources: each partial correlation, over its target's typical one.

        `own` is each target's place among the sources, or -1. The typical size is a root mean
        square, which counts a few unrelated sources too, so that a lone source can stand out.
        """
        partial = targets @ self.filters.T
        both = np.flatnonzero(own >= 0)
        partial[both, own[both]] = 0
        partial[both] /= self.unique[own[both], None]
        count, samples = self.filters.shape
        unrelated = np.vdot(self.filters, self.filters) / (count * samples)
        squares = np.einsum("ts,ts->t", partial, partial) + constants.UNRELATED_SOURCES * unrelated
        partial /= np.sqrt(squares / (count + constants.UNRELATED_SOURCES))[:, None]
        return partial


def strengths(partials: Floats) -> Floats:
    """The size of each partial correlation, with a lean to activation."""
    return np.abs(partials) + constants.ACTIVATION_LEAN * partials
