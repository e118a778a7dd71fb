"""What a prior would have scored alone, and what the result scores beyond it."""

from typing import Any

import numpy as np

from grnflow.core.prior import Prior, entries
from grnflow.evaluate.pairs import ListedPairs, RankedPairs
from grnflow.evaluate.tally import Tally
from grnflow.stats.arrays import Indices


def score_prior(prior: Prior, ranked: RankedPairs | ListedPairs, true: Indices) -> dict[str, Any]:
    """The subsections `prior` and, if any known edge lies there, `outside_prior`."""
    pairs, held = ranked.pairs, prior.strengths.tocoo()
    strengths = held.data[pairs.allow(held.row, held.col)]
    of_true = entries(prior.strengths, *true.T)
    alone = Tally.count(np.where(of_true > 0, of_true, np.nan), [strengths], pairs.pairs)
    sections = {"prior": _section(alone) | {"edges": len(strengths)}}
    if len(new := true[of_true == 0]):
        beyond = Tally.count(
            ranked.scores_of(new), ranked.outside(prior), pairs.pairs - len(strengths)
        )
        sections["outside_prior"] = _section(beyond)
    return sections


def _section(tally: Tally) -> dict[str, Any]:
    chance = {"auroc": 0.5, "average_precision": tally.density}
    return {"candidates": tally.total, "known": tally.true, **tally.scores(), "chance": chance}
