"""Sharper p-values for the admission of tied genes, from shuffles of the samples.

The analytic null is valid with ties, but on sparse counts it is up to a hundred times too strict.
Shuffles show what share of a family's unrelated pairs really reach each analytic p-value, and that
share replaces it. Like the null of the largest statistic, it holds for the family as a whole.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from grnflow.core.roles import Roles
from grnflow.core.seeds import seeded
from grnflow.errors import counted
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.dependence import Terms

_TIED = 0.9
"""Shuffles pay once ties leave the median pair less of its scale than this: past 30% zeros."""
_DRAWN = 256
"""The most sources, and the most targets, that one task draws."""
_MOST_WORK = 2_000_000_000
"""About shuffled pairs x samples: a second or two."""
_TASK_VALUES = 1_000_000
_LOOSEST = 100
"""Only analytic p-values within this factor of admission are worth sharpening."""


@dataclass(frozen=True)
class Shuffled(Terms):
    """Terms whose p-values are the shares of shuffled pairs that do as well, where that is less."""

    lowest: Floats
    """The smallest analytic p-values of the shuffled pairs, rising, then the limit of that list."""
    pairs: int

    def p_values(self, statistics: ArrayLike, sources: ArrayLike, targets: ArrayLike) -> Floats:
        analytic = super().p_values(statistics, sources, targets)
        matched = np.searchsorted(self.lowest, analytic * (1 + 1e-4), side="right")
        shares = np.where(matched < len(self.lowest), (matched + 1) / (self.pairs + 1), 1)
        return np.minimum(analytic, shares)

    def least_statistic(self, p_value: float) -> float:
        matched = min(int(p_value * (self.pairs + 1)), len(self.lowest))
        analytic = self.lowest[matched - 1] if matched else 0
        return super().least_statistic(max(p_value, analytic))


def sharpened(
    terms: Terms, roles: Roles, level: float, permutations: int, context: Context
) -> Terms:
    """The test for these pairs, of which none is admitted above `level`."""
    if np.median(terms.kept[roles.sources]) * np.median(terms.kept[roles.targets]) > _TIED:
        return terms
    sources, targets = min(len(roles.sources), _DRAWN), min(len(roles.targets), _DRAWN)
    samples = terms.values.shape[2]
    work = sources * (targets + 30) * (samples + 100)
    shuffles = min(permutations, max(1, _MOST_WORK // work))
    tasks = blocks(shuffles, _TASK_VALUES // (sources * max(targets, samples)))
    ceiling = min(0.5, _LOOSEST * level)
    found = context.map("Shuffling", _shuffle, tasks, terms, roles, ceiling, context.seed)
    lowest, counts = zip(*found, strict=True)
    context.audit.record(
        "shuffles",
        f"The genes have many ties, so p-values come from {counted(shuffles, 'shuffle')} of the "
        f"samples, over {counted(sum(counts), 'pair')} in all.",
        shuffles=shuffles,
    )
    ordered = np.sort(np.concatenate([*lowest, [ceiling]]))
    return Shuffled(**vars(terms), lowest=ordered, pairs=sum(counts))


def _shuffle(
    shuffles: slice, terms: Terms, roles: Roles, ceiling: float, seed: int
) -> tuple[Floats, int]:
    """The analytic p-values below the ceiling among shuffled pairs, and the number of pairs."""
    rng, count = seeded(seed, "ties", shuffles.start), shuffles.stop - shuffles.start
    sources, targets = _draw(roles.sources, rng), _draw(roles.targets, rng)
    orders = [rng.permutation(terms.values.shape[2]) for _ in range(count)]
    moved = [terms.values[sources].take(order, axis=2) for order in orders]
    stacked = replace(terms, values=np.concatenate([*moved, terms.values[targets]]))
    sources = np.tile(sources, count)
    scores = stacked.statistic(slice(len(sources)), slice(len(sources), None))
    different = sources[:, None] != targets
    rows, columns = np.nonzero(different & (scores >= terms.least_statistic(ceiling)))
    p_values = terms.p_values(scores[rows, columns], sources[rows], targets[columns])
    return p_values[p_values < ceiling], int(different.sum())


def _draw(genes: Indices, rng: np.random.Generator) -> Indices:
    return genes if len(genes) <= _DRAWN else rng.choice(genes, _DRAWN, replace=False)
