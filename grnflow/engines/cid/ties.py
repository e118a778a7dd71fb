"""Sharper p-values for the admission of tied genes, from shuffles of the samples.

The analytic null is valid with ties, but on sparse counts it is up to a hundred times too strict.
Shuffles show what share of a family's unrelated pairs really reach each analytic p-value, and that
share replaces it. Like the null of the largest statistic, it holds for the family as a whole.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from grnflow.core.roles import Roles
from grnflow.core.seeds import seeded
from grnflow.engines.cid import constants
from grnflow.engines.common.job import Job
from grnflow.errors import counted
from grnflow.stats.arrays import Floats, blocks
from grnflow.stats.dependence import Terms
from grnflow.stats.resampling import shuffles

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


def sharpened(job: Job, terms: Terms, roles: Roles, level: float) -> Terms:
    """The test for these pairs, of which none is admitted above `level`."""
    kept = np.median(terms.kept[roles.sources]) * np.median(terms.kept[roles.targets])
    if kept > constants.HEAVY_TIES or job.expression.design.strata:  # it forbids such shuffles
        return terms
    sources, targets = min(len(roles.sources), _DRAWN), min(len(roles.targets), _DRAWN)
    samples, context = terms.values.shape[2], job.context
    work = sources * (targets + 30) * (samples + 100)
    count = min(job.significance.permutations, max(1, _MOST_WORK // work))
    tasks = blocks(count, _TASK_VALUES // (sources * max(targets, samples)))
    ceiling = min(0.5, _LOOSEST * level)
    found = context.map("Shuffling", _shuffle, tasks, terms, roles, ceiling, context.seed)
    lowest, counts = zip(*found, strict=True)
    context.audit.record(
        "shuffles",
        f"The genes have many ties, so p-values come from {counted(count, 'shuffle')} of the "
        f"samples, over {counted(sum(counts), 'pair')} in all.",
        shuffles=count,
    )
    ordered = np.sort(np.concatenate([*lowest, [ceiling]]))
    return Shuffled(**vars(terms), lowest=ordered, pairs=sum(counts))


def _shuffle(
    part: slice, terms: Terms, roles: Roles, ceiling: float, seed: int
) -> tuple[Floats, int]:
    """The analytic p-values below the ceiling among shuffled pairs, and the number of pairs."""
    rng = seeded(seed, "ties", part.start)
    sources, targets = (rng.permutation(genes)[:_DRAWN] for genes in (roles.sources, roles.targets))
    orders = shuffles(rng, part.stop - part.start, terms.values.shape[2])
    own = terms.values[sources]
    moved = np.concatenate([own.take(order, axis=2) for order in orders])
    scores, sources = terms.against(moved, targets), np.tile(sources, len(orders))
    different = sources[:, None] != targets
    rows, columns = np.nonzero(different & (scores >= terms.least_statistic(ceiling)))
    p_values = terms.p_values(scores[rows, columns], sources[rows], targets[columns])
    return p_values[p_values < ceiling], int(different.sum())
