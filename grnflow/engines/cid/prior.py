"""How a trusted prior sways the choice among links that the data admit."""

import numpy as np

from grnflow.core.prior import Prior
from grnflow.core.ranking import Ranking
from grnflow.stats.arrays import Floats, Indices


def held_first(
    prior: Prior, sources: Indices, targets: Indices, keys: Floats, level: float
) -> Floats:
    """P-values as sorting keys, with the admitted links that the prior holds before the others.

    This only decides who is tried first. A better source still enters at the next turn, and a link
    that then adds nothing is dropped.
    """
    return np.asarray(keys - ((keys <= level) & prior.holds(sources, targets)))


def favour_held(ranking: Ranking, prior: Prior) -> None:
    """Raise the scores of the prior's pairs, which stay between 0 and 1: at most to their root."""
    held = prior.strengths[ranking.sources][:, ranking.targets].tocoo()
    scores = ranking.scores[held.row, held.col].clip(0)
    ranking.scores[held.row, held.col] = scores ** (1 / (1 + prior.trust * held.data))
