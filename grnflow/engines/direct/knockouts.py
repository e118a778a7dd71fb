"""Recognising a knock-out compendium, where each regulator shows its targets in a single sample.

Correlations dilute that one sample among all the others, and ranks lose it altogether.
"""

from typing import NamedTuple

import numpy as np

from grnflow.engines.direct import constants
from grnflow.stats.arrays import Floats, Indices, blocks

_BLOCK_VALUES = 1_000_000


class Knockouts(NamedTuple):
    """The rows that were knocked out, each with its sample."""

    rows: Indices
    samples: Indices

    @classmethod
    def among(cls, values: Floats) -> "Knockouts":
        """A gene is knocked out in its lowest sample if it falls further there than any other gene
        does, by five deviations, and twice as far as in its lowest twentieth of samples.

        Any data has a few such outliers, so they count only if a fifth of the genes, and of the
        samples, have one.
        """
        genes, samples = values.shape
        lowest, falls, usual = np.empty(genes, dtype=np.intp), np.empty(genes), np.empty(genes)
        deepest, low = np.zeros(samples), max(2, samples // 20)
        for block in blocks(genes, _BLOCK_VALUES // samples):
            z = deviations(values[block])
            lowest[block], falls[block] = z.argmin(axis=1), -z.min(axis=1)
            usual[block] = -np.partition(z, low)[:, low]
            deepest = np.maximum(deepest, -z.min(axis=0))
        stands_out = (falls > np.maximum(constants.KNOCKOUT_FALL, 2 * usual)) & (
            falls == deepest[lowest]
        )
        share, spare = constants.KNOCKOUT_SHARE, constants.KNOCKOUT_SPARE
        is_compendium = stands_out.sum() >= max(share * genes + spare, share * samples)
        rows = np.flatnonzero(stands_out & is_compendium)
        return cls(rows, lowest[rows])

    def evidence(self, targets: Floats) -> Floats:
        """Targets x knock-outs: a factor that is near 1 within the noise, and soars beyond it."""
        moved = np.minimum(np.abs(deviations(targets)[:, self.samples]), constants.KNOCKOUT_CERTAIN)
        return 1 + (moved / constants.KNOCKOUT_NOISE) ** 8


def deviations(values: Floats) -> Floats:
    """Distances from each row's median, in robust standard deviations. Ties can make those 0, so
    they are at least a fifth of the ordinary ones."""
    centred = values - np.median(values, axis=1, keepdims=True)
    spread = np.maximum(1.4826 * np.median(np.abs(centred), axis=1), values.std(axis=1) / 5)
    return centred / spread[:, None]
