"""Transcription by Hill and Michaelis-Menten kinetics, and its steady states and its courses.

An edge's occupancy is x^n / (x^n + K^n), with x its regulator's level on a 0-to-1 scale. A gene is
made at the rate (basal + (1 - basal) x its activators' weighted occupancy), times (1 - occupancy)
for each repressor, and decays at rate 1.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from grnflow.simulate.syntren.topology import Topology
from grnflow.stats.arrays import Floats, Indices, blocks

_HILL_SHARES = (0.70, 0.12, 0.07, 0.04, 0.03, 0.02, 0.02)  # of the coefficients 1 to 7
_HALF_SATURATION = (0.14, 1.6)
_STEEP_HALF_SATURATION = 0.8  # at most; a steep switch above this would never be thrown
_BASAL = (0.02, 0.2)
_WEIGHT_SPREAD = 1.5  # as in SynTReN's output, one activator tends to drown out the others
_ALONE = 0.2  # the effect that each of a synergistic pair has without the other
_TIME_STEP, _MAX_STEPS, _TOLERANCE = 0.7, 400, 1e-7
_FINE_STEP = 0.2  # of a typical lifetime
_BLOCK_VALUES = 1_000_000


@dataclass(frozen=True)
class Kinetics:
    """The rates of some genes, as functions of all genes' levels."""

    sources: Indices
    hill: Floats
    half_saturation: Floats
    partner: Indices
    """For each edge, the other edge of its synergistic pair, or itself."""
    activation: csr_array
    """Genes x edges: the weight of each activator, such that saturating levels give rate 1."""
    repression: csr_array
    basal: Floats

    @classmethod
    def draw(cls, network: Topology, synergy: float, rng: Generator) -> "Kinetics":
        count, activates = len(network.sources), network.signs > 0
        hill = 1.0 + rng.choice(len(_HILL_SHARES), count, p=_HILL_SHARES)
        low, high = _HALF_SATURATION
        high_by_edge = np.where(hill > 1, _STEEP_HALF_SATURATION, high)
        half_saturation = np.exp(rng.uniform(np.log(low), np.log(high_by_edge)))
        weights = rng.lognormal(0, _WEIGHT_SPREAD, count) * activates
        totals = np.bincount(network.targets, weights, len(network))
        basal = np.where(totals > 0, rng.uniform(*_BASAL, len(network)), 1)
        weights *= ((1 - basal) / np.where(totals > 0, totals, 1))[network.targets]
        weights *= 1 + half_saturation**hill

        def by_gene(values: Floats) -> csr_array:
            places = network.targets, np.arange(count)
            return csr_array((values, places), shape=(len(network), count))

        partner = _partners(network, synergy, rng)
        activation, repression = by_gene(weights), by_gene(1.0 - activates)
        return cls(network.sources, hill, half_saturation, partner, activation, repression, basal)

    def rates(self, levels: Floats) -> Floats:
        """Genes x samples."""
        bound = levels[self.sources] / self.half_saturation[:, None]
        steep = self.hill > 1
        bound[steep] **= self.hill[steep, None]
        occupancy = np.minimum(bound / (1 + bound), 1 - 1e-12)
        paired = self.partner != np.arange(len(self.partner))
        occupancy[paired] *= _ALONE + (1 - _ALONE) * occupancy[self.partner[paired]]
        unrepressed = np.exp(self.repression @ np.log1p(-occupancy))
        return np.asarray((self.basal[:, None] + self.activation @ occupancy) * unrepressed)

    def steady_states(self, gain: Floats) -> Floats:
        """Levels at which each gene's level is its rate times its gain in that sample.

        Genes that regulate nothing are peeled off until only the cycles and their ancestors are
        left. Those are stepped through time, and each peeled shell then follows in one pass. A
        sample in which a cycle oscillates for ever is taken at the last step.
        """
        shells = [(np.arange(len(gain)), self)]
        while len(regulators := np.unique(shells[-1][1].sources)) < len(shells[-1][0]):
            genes, kinetics = shells[-1]
            shells.append((genes[regulators], kinetics._among(regulators)))
        core, cycles = shells.pop()
        levels = np.zeros_like(gain)
        for block in blocks(gain.shape[1], _BLOCK_VALUES // max(len(self.sources), len(gain))):
            levels[core, block] = cycles._settle(gain[core, block])
            for genes, kinetics in reversed(shells):
                levels[genes, block] = gain[genes, block] * kinetics.rates(levels[genes, block])
        return levels

    def follow(self, levels: Floats, gain: Floats, lifetimes: Floats, time: float) -> Floats:
        """The levels after this time. Each gene nears its rate times its gain at its own pace."""
        steps = int(np.ceil(time / _FINE_STEP))
        share = -np.expm1(-time / steps / lifetimes)[:, None]
        for _ in range(steps):
            levels = levels + share * (gain * self.rates(levels) - levels)
        return levels

    def _settle(self, gain: Floats) -> Floats:
        levels, moving = gain / 2, np.arange(gain.shape[1])
        for _ in range(_MAX_STEPS):
            change = gain[:, moving] * self.rates(levels[:, moving]) - levels[:, moving]
            levels[:, moving] += _TIME_STEP * change
            moving = moving[(np.abs(change) > _TOLERANCE).any(axis=0)]
            if not len(moving):
                break
        return levels

    def _among(self, genes: Indices) -> "Kinetics":
        """The kinetics of some genes that include all their own regulators."""
        edges = np.unique((self.activation + self.repression)[genes].indices)
        return Kinetics(
            sources=np.searchsorted(genes, self.sources[edges]),
            hill=self.hill[edges],
            half_saturation=self.half_saturation[edges],
            partner=np.searchsorted(edges, self.partner[edges]),
            activation=self.activation[genes][:, edges],
            repression=self.repression[genes][:, edges],
            basal=self.basal[genes],
        )


def _partners(network: Topology, synergy: float, rng: Generator) -> Indices:
    """Pair off the edges that share a target and a sign; keep a share of those pairs."""
    group = 2 * network.targets + (network.signs > 0)
    order = np.lexsort((rng.random(len(group)), group))
    ordered = group[order]
    is_second = (np.arange(len(order)) - np.searchsorted(ordered, ordered)) % 2 == 1
    seconds = np.flatnonzero(is_second & (rng.random(len(order)) < synergy))
    partner = np.arange(len(order))
    partner[order[seconds]], partner[order[seconds - 1]] = order[seconds - 1], order[seconds]
    return partner
