"""One step of the published procedure: which pCID has the smallest permutation p-value."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grnflow.engines.cid.permutations import PartialTest, candidate_kernels
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.corrections import significant_ranks

_BLOCK_VALUES = 2_000_000
_BATCH = 16
_PLACES = 2
"""The winner and the runner-up."""


@dataclass(frozen=True)
class Shuffling:
    """The orders of the samples that all tests of a run share, and the level to reach."""

    orders: Indices
    alpha: float
    correction: str

    @property
    def most(self) -> int:
        """The most permuted values that may match a significant one."""
        return significant_ranks(self.alpha, len(self.orders)) - 1

    def p_values(self, counts: Indices) -> Floats:
        """NaN stands for a p-value above alpha, whose counting was cut short."""
        return np.where(counts <= self.most, (counts + 1) / (len(self.orders) + 1), np.nan)


def best_candidates(
    tests: list[PartialTest], candidates: Floats, shuffling: Shuffling, exhaustive: bool
) -> tuple[Floats, Floats]:
    """The pCIDs and their p-values, each tests x candidates.

    The largest values go first, and a test is dropped once it can no longer come first or second.
    Its p-value is then NaN. If `exhaustive`, only those above alpha are dropped.
    """
    values = np.empty((len(tests), len(candidates)))
    counts = np.full(values.shape, shuffling.most + 1)
    leaders = [(shuffling.most, np.inf)] * _PLACES  # each a count and a negated value
    for block in blocks(len(candidates), _BLOCK_VALUES // candidates.shape[1] ** 2):
        kernels = candidate_kernels(candidates[block], tests[0].predictors)
        values[:, block] = [test.values(kernels) for test in tests]
        for row, columns in _batches(values[:, block]):
            observed = values[row, block][columns]
            limits = leaders[-1][0] - (-observed >= leaders[-1][1])
            if limits.max() < 0:
                continue
            found = tests[row].exceedances(kernels[columns], observed, shuffling.orders, limits)
            finished = found <= limits
            counts[row, block][columns[finished]] = found[finished]
            if not exhaustive:
                entries = zip(found[finished], -observed[finished], strict=True)
                leaders = sorted([*leaders, *entries])[:_PLACES]
    return values, shuffling.p_values(counts)


def _batches(values: Floats) -> Iterator[tuple[int, Indices]]:
    """A row and some of its columns at a time: the likely leaders alone, then all the others."""
    rows, columns = np.unravel_index(np.argsort(-values, axis=None, kind="stable"), values.shape)
    for place in range(min(_PLACES, values.size)):
        yield rows[place], columns[place : place + 1]
    rows, columns = rows[_PLACES:], columns[_PLACES:]
    for row in range(len(values)):
        others = columns[rows == row]
        yield from ((row, others[part]) for part in blocks(len(others), _BATCH))
