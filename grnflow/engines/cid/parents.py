"""The calibrated procedure's choice of each target's regulators, one after another.

A target first takes its most significant source. It then takes the source that adds most to those
that it has, for as long as the directness test confirms that this one adds anything.
"""

from dataclasses import dataclass

import numpy as np

from grnflow.core.prior import Prior
from grnflow.engines.cid import constants
from grnflow.engines.cid.constants import (
    ENOUGH_FOR_ADDED,
    ENOUGH_FOR_DIRECT,
    MOST_REGULATORS,
    RIVALS,
)
from grnflow.engines.cid.directness import cosines_per_gene, directness, residual_terms
from grnflow.engines.cid.paths import Records
from grnflow.engines.cid.prior import held_first
from grnflow.engines.common.design_test import DesignTest
from grnflow.stats.arrays import Floats, Indices, Mask
from grnflow.stats.dependence import Terms
from grnflow.stats.sparse_terms import among, batches

LINK = np.dtype(
    [
        ("source", np.int32),
        ("target", np.int32),
        ("turn", np.int32),
        ("taken", bool),  # false for the one at which the target's choice ended
        ("needed", bool),  # whether it is taken, and adds to the target's other regulators
        ("score", float),
        ("p_value", float),
        ("p_direct", float),
        ("p_added", float),  # given the earlier turns; times the turn and the sources on offer
        ("rivals", np.int32, RIVALS),  # the next best at its turn, or -1
        ("stand_in", np.int32),  # the rival that would explain the link as well, or -1
        ("rival_score", float),
        ("rival_p_value", float),
    ]
)


@dataclass(frozen=True)
class ParentChoice:
    """The sources that targets choose from, and the tests that a choice must pass."""

    terms: Terms
    sources: Indices
    level: float
    """The largest marginal p-value that admission can accept."""
    alpha: float
    design_test: DesignTest | None
    prior: Prior | None

    def first_links(self, targets: Indices, scores: Floats) -> Records:
        """The most significant source of each target, significant or not."""
        picks = _top(scores, constants.FIRST_CHOICES)
        picked = np.take_along_axis(scores, picks, axis=1)
        p_values = self._p_values(picked, self.sources[picks], targets[:, None])
        keys = np.where(picked < 0, 2, p_values)
        if self.prior:
            keys = held_first(self.prior, self.sources[picks], targets[:, None], keys, self.level)
        links = self._best(targets, picks, picked, p_values, (-picked, keys))
        links["turn"], links["taken"] = 1, links["p_value"] <= self.level
        links["p_added"] = np.nan
        return links

    def links(self, targets: Indices, scores: Floats) -> Records:
        """The links that the targets take, and for each target the one at which its choice ends."""
        turns, samples = [self.first_links(targets, scores)], self.terms.values.shape[2]
        most = min(MOST_REGULATORS, 1 + samples // (2 * cosines_per_gene(samples)))  # half are left
        chosen = np.full((len(targets), most), -1, dtype=np.int32)
        related = scores >= self.terms.least_statistic(self.level)
        for turn in range(most):
            taken = turns[-1][turns[-1]["taken"]]
            rows = np.searchsorted(targets, taken["target"])
            chosen[rows, turn] = taken["source"]
            related[rows, np.searchsorted(self.sources, taken["source"])] = False
            rows = rows[related[rows].any(axis=1)]
            if not len(rows) or turn + 1 == most:
                break
            given = chosen[rows, : turn + 1]
            turns.append(self._next_links(targets[rows], scores[rows], related[rows], given))
        links = np.concatenate(turns)
        links = links[(links["source"] >= 0)]
        tested = links["p_value"] <= self.level
        given = chosen[np.searchsorted(targets, links["target"][tested])]
        links[tested] = self._with_directness(links[tested], given)
        return links

    def _p_values(self, scores: Floats, sources: Indices, targets: Indices) -> Floats:
        p_values = self.terms.p_values(scores.clip(0), sources, targets)
        if self.design_test:
            x, y = (genes.ravel() for genes in np.broadcast_arrays(sources, targets))
            p_values = np.maximum(p_values, self.design_test.p_values(x, y).reshape(scores.shape))
        return p_values

    def _directness(self, x: Indices, y: Indices, given: Indices, enough: float) -> Floats:
        genes, p_values = np.column_stack([x, y, given]), np.empty(len(x))
        for at in batches(self.terms.values, genes):
            terms, own = among(self.terms.values, genes[at])
            p_values[at] = directness(terms, own[:, 0], own[:, 1], own[:, 2:], enough * self.alpha)
        if self.design_test and len(near := np.flatnonzero(p_values <= self.alpha)):
            by_design = self.design_test.p_values(x[near], y[near], given[near])
            p_values[near] = np.maximum(p_values[near], by_design)
        return p_values

    def _next_links(
        self, targets: Indices, scores: Floats, related: Mask, given: Indices
    ) -> Records:
        """For each target, the related source that adds most to the given ones."""
        terms, own = among(self.terms.values, np.column_stack([targets, given]))
        residuals = residual_terms(terms, own[:, 0], own[:, 1:])
        gains = self.terms.against(residuals, self.sources)
        gains[~related | (gains < self._least_gains(residuals, gains)[:, None])] = -1
        picks = _top(gains, 1 + RIVALS)
        sources, picked = self.sources[picks], np.take_along_axis(scores, picks, axis=1)
        p_values = self._p_values(picked, sources, targets[:, None])
        gains = np.take_along_axis(gains, picks, axis=1)
        rows, _ = at = np.nonzero((gains >= 0) & (p_values <= self.level))
        added = np.full(picks.shape, 2.0)
        added[at] = self._directness(sources[at], targets[rows], given[rows], ENOUGH_FOR_ADDED)
        links = self._best(targets, picks, picked, p_values, (-gains, added))
        links["turn"] = turn = given.shape[1] + 1
        links["p_added"] = np.minimum(added.min(axis=1) * related.sum(axis=1) * turn, 1)
        links["taken"] = links["p_added"] <= self.alpha
        return links

    def _least_gains(self, residuals: Floats, gains: Floats) -> Floats:
        """For each target, the gain that a further regulator needs."""
        spreads = residuals @ residuals.transpose(0, 2, 1)
        least = constants.LEAST_GAIN * np.linalg.norm(spreads, axis=(1, 2))
        # Among few sources, the median one may be a regulator itself, so a lower one stands in.
        middle = min(len(self.sources) // 2, len(self.sources) - 1 - MOST_REGULATORS)
        if middle < 0:
            return least
        source_spread = self.terms.shapes.spectrum[self.sources].sum(axis=1).mean()
        chance = np.einsum("tkk->t", spreads) * source_spread / (residuals.shape[2] - 1)
        return np.maximum(
            least, constants.TIMES_MEDIAN_GAIN * (np.partition(gains, middle)[:, middle] - chance)
        )

    def _best(
        self,
        targets: Indices,
        picks: Indices,
        scores: Floats,
        p_values: Floats,
        keys: tuple[Floats, Floats],
    ) -> Records:
        """Each target's link to its pick of least keys. The last decides, and above 1 it rules
        a pick out; the first breaks ties."""
        order = np.lexsort(keys)[:, : 1 + RIVALS]
        sources = np.where(keys[-1] > 1, -1, self.sources[picks])
        rows, count = np.arange(len(targets))[:, None], order.shape[1]
        sources, scores, p_values = (values[rows, order] for values in (sources, scores, p_values))
        links = np.zeros(len(targets), LINK)
        links["source"], links["target"], links["p_direct"] = sources[:, 0], targets, np.nan
        links["score"], links["p_value"] = scores[:, 0], p_values[:, 0]
        links["rivals"] = links["stand_in"] = -1
        links["rivals"][:, : count - 1] = sources[:, 1:]
        second, has_rival = min(1, count - 1), links["rivals"][:, 0] >= 0
        links["rival_score"] = np.where(has_rival, scores[:, second], np.nan)
        links["rival_p_value"] = np.where(has_rival, p_values[:, second], np.nan)
        return links

    def _with_directness(self, links: Records, chosen: Indices) -> Records:
        """Test each link given its target's other regulators, each rival, and all the rivals."""
        others = np.where(chosen == links["source"][:, None], -1, chosen)
        rivals = links["rivals"]
        sets = np.full((2 + RIVALS, len(links), max(chosen.shape[1], RIVALS)), -1)
        sets[0, :, : chosen.shape[1]], sets[1:-1, :, 0] = others, rivals.T
        if self.terms.values.shape[2] >= constants.SAMPLES_FOR_FINE_FITS:
            sets[-1, :, :RIVALS] = np.where(rivals[:, -1:] < 0, -1, rivals)
        p_values, at = np.zeros(sets.shape[:2]), np.nonzero((sets >= 0).any(axis=2))
        ends = links["source"][at[1]], links["target"][at[1]]
        p_values[at] = self._directness(*ends, sets[at], ENOUGH_FOR_DIRECT)
        links["needed"] = links["taken"] & (p_values[0] <= self.alpha)
        links["p_direct"] = np.maximum(links["p_value"], p_values.max(axis=0))
        alone = p_values[1 : 1 + RIVALS]
        closest = links["rivals"][np.arange(len(links)), alone.argmax(axis=0)]
        links["stand_in"] = np.where(alone.max(axis=0) > self.alpha, closest, -1)
        return links


def _top(scores: Floats, count: int) -> Indices:
    """The columns of each row's largest values, in no order."""
    count = min(count, scores.shape[1])
    return np.argpartition(scores, -count, axis=1)[:, -count:]
