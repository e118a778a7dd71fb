"""What a correlation is worth between genes that are seldom detected, as in single cells."""

import numpy as np

from grnflow.engines.direct import constants
from grnflow.stats.arrays import Floats
from grnflow.stats.tails import Shapes, tempered_correlations


def worth(r: Floats, first: Floats, second: Floats, samples: int) -> Floats:
    """The part of each correlation that is left once its cells are counted, for two lists of genes
    that are detected in these shares of them.

    Two rare genes can correlate closely by meeting in a cell or two. So the correlation is tempered
    as a count is, and fades with the cells in which they meet or, if fewer, would meet by chance.
    """
    shares = np.minimum(np.append(first, second), 0.5)
    spreads = np.sqrt(shares * (1 - shares))
    skew = (1 - 2 * shares) / spreads
    x, y = np.ix_(np.arange(len(first)), len(first) + np.arange(len(second)))
    sizes = np.abs(r) + 1e-9
    tempered = tempered_correlations(
        sizes, Shapes(np.ones((len(skew), 1)), skew, skew), x, y, samples
    )
    met = samples * (shares[x] * shares[y] + r.clip(0) * spreads[x] * spreads[y])
    enough = min(constants.ENOUGH_CELLS, samples / 8)
    return np.asarray(tempered / sizes * np.minimum(met / enough, 1), np.float32)
