"""How far the noise of counting drowns a typical gene, as it does in single cells."""

import numpy as np

from grnflow.engines.direct import constants
from grnflow.stats.arrays import Floats, evenly
from grnflow.stats.rows import Matrix, products, taken

_GENES, _PARTNERS = 400, 4000


def noise_ratio(scores: Matrix, detected: Floats) -> float:
    """What a typical gene's closest gene leaves of it, over what it explains; at least 1.

    Without many zeros it is 1: weak links are then the network's own, and not diluted ones.
    """
    if 1 - detected.mean() < constants.MANY_ZEROS or detected.min() >= 0.5:
        return 1.0
    partners = taken(scores, evenly(len(scores), _PARTNERS))
    some = evenly(len(partners), _GENES)
    squares = np.square(products(partners, taken(partners, some)))
    squares[some, np.arange(len(some))] = 0
    explained = max(float(np.median(squares.max(axis=0))), 1 / scores.shape[1])
    return max(1.0, 1 / explained - 1)


def clarity(noise: float) -> float:
    """The weight of what needs well-measured genes: levels, conditioning, a target's own scale."""
    return float(max(noise**-constants.FADE, 1e-6))
