"""Mutual information between binned genes, and its G-test."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, chdtri, entr

from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.compiled import kernel
from grnflow.stats.tails import SMALLEST
from grnflow.stats.transforms import midranks

_BLOCK_VALUES = 250_000


@dataclass(frozen=True)
class Binned:
    """Genes cut into bins, and given by their rows."""

    labels: Indices
    """Genes x samples: each sample's bin."""
    shares: Floats
    """Genes x bins: each bin's share of the samples. Ties can leave a bin empty."""

    def information(self, sources: Indices, targets: Indices) -> Floats:
        """Sources x targets: the plug-in estimate, in nats."""
        samples, bins = self.labels.shape[1], self.shares.shape[1]
        by_count = entr(np.arange(samples + 1) / samples)
        joint = _joint_entropies(self.labels[sources], self.labels[targets], bins, by_count)
        x, y = entr(self.shares[sources]).sum(axis=1), entr(self.shares[targets]).sum(axis=1)
        return np.maximum(x[:, None] + y - joint, 0).astype(np.float32)

    def p_values(self, information: Floats, x: Indices, y: Indices) -> Floats:
        """The G-test, less half a count's step, as in Yates's correction. Williams's correction
        is doubled, since it mends the mean alone and leaves the far tail too light."""
        samples, filled = self.labels.shape[1], self.shares > 0
        freedoms = filled.sum(axis=1) - 1
        rarity = (filled / np.where(filled, self.shares, 1)).sum(axis=1)
        freedom = np.maximum(freedoms[x] * freedoms[y], 1)
        inflation = 1 + (rarity[x] - 1) * (rarity[y] - 1) / (3 * samples * freedom)
        step = np.sqrt(rarity[x] * rarity[y] / samples) / freedom
        root = np.maximum(np.sqrt(2 * samples * information.astype(float)) - step / 2, 0)
        return np.maximum(chdtrc(freedom, root**2 / inflation), SMALLEST)

    def least_information(self, p_value: float) -> float:
        """The information below which no pair reaches this p-value."""
        freedom = max(1, int((self.shares > 0).sum(axis=1).min()) - 1) ** 2
        return float(chdtri(freedom, p_value) / (2 * self.labels.shape[1]))


def bin_by_rank(values: Floats, bins: int) -> Binned:
    """Bins of equal frequency, as far as ties allow: tied samples share a bin."""
    samples = values.shape[1]
    labels = np.empty(values.shape, dtype=np.uint8)
    for block in blocks(len(values), _BLOCK_VALUES // samples):
        labels[block] = (midranks(values[block]) - 0.5) * bins / samples
    return Binned(labels, np.array([np.bincount(row, minlength=bins) for row in labels]) / samples)


@kernel
def _joint_entropies(left: Indices, right: Indices, bins: int, by_count: Floats) -> Floats:
    entropies = np.empty((len(left), len(right)))
    counts = np.zeros(bins * bins, dtype=np.uint32)
    for i in range(len(left)):
        offsets = left[i].astype(np.uint32) * np.uint32(bins)
        for j in range(len(right)):
            for sample in range(len(offsets)):
                counts[offsets[sample] + right[j, sample]] += np.uint32(1)
            entropy = 0.0
            for cell in range(len(counts)):
                entropy += by_count[counts[cell]]
                counts[cell] = 0
            entropies[i, j] = entropy
    return entropies
