"""From significant pairs to edges."""

import numpy as np

from grnflow.engines.common.discoveries import Pairs
from grnflow.engines.common.scan import Scorer
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.dependence import Terms, cosine_terms

_TASK_PAIRS = 100_000


def one_way(pairs: Pairs, q_values: Floats) -> tuple[Pairs, Floats]:
    """Of two genes that pass in both directions, the direction that is listed first."""
    ends = np.sort([pairs.sources, pairs.targets], axis=0)
    firsts = np.sort(np.unique(ends, axis=1, return_index=True)[1])
    return pairs.take(firsts), q_values[firsts]


def signs(pairs: Pairs, scorer: Scorer, values: Floats, context: Context) -> Indices:
    """Each pair's sign: the measure's own if it has one, or else that of the CID test."""
    if scorer.measure.signed or not len(pairs.scores):
        return np.sign(pairs.measured).astype(int)
    if isinstance(scorer.genes, Terms):
        terms, statistics = scorer.genes, pairs.measured
    else:
        terms, statistics = cosine_terms(values), np.full(len(pairs.scores), np.inf)
    tasks = [
        (pairs.sources[block], pairs.targets[block], statistics[block])
        for block in blocks(len(statistics), _TASK_PAIRS)
    ]
    return np.concatenate(list(context.map("Signing edges", _signs, tasks, terms)))


def _signs(task: tuple[Indices, Indices, Floats], terms: Terms) -> Indices:
    return terms.signs(*task)
