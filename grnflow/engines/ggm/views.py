"""How the candidates of a calibrated layer correlate with the genes below."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from grnflow.engines.common.design_test import DesignTest
from grnflow.engines.ggm.genes import Genes
from grnflow.engines.ggm.layers import Step
from grnflow.engines.ggm.set_scores import redundancy_weights
from grnflow.stats.arrays import Floats, Indices, Mask
from grnflow.stats.tails import tempered_correlations
from grnflow.stats.transforms import unit_rows


@dataclass(frozen=True)
class Views:
    """The candidates and the genes below as unit vectors: as measured, and damped."""

    pool: Floats
    below: Floats
    damped_pool: Floats
    damped_below: Floats
    weights: Floats
    """Of the genes below, in a candidate's score."""
    discount: Floats
    """Of each pair: the share of its measured correlation left by ties, outliers and the design."""
    worth: float
    """Of a sample, in independent ones, for the damped values."""
    is_other: Mask
    """Of each pair: false where a candidate is itself the gene below, which counts for nothing."""

    @property
    def samples(self) -> int:
        return self.below.shape[1]

    @cached_property
    def correlations(self) -> Floats:
        return self.pool @ self.below.T * self.is_other

    @cached_property
    def damped(self) -> Floats:
        return self.damped_pool @ self.damped_below.T * self.is_other

    @cached_property
    def scores(self) -> Floats:
        """Of each candidate: the weighted mean of its squared damped correlations."""
        return np.square(self.damped) @ self.weights / (1 - ~self.is_other @ self.weights)

    @cached_property
    def links(self) -> Floats:
        """Of each pair: the weaker of its two correlations, or 0 if their signs differ."""
        along = self.damped * np.sign(self.correlations)
        return np.maximum(np.minimum(np.abs(self.correlations) * self.discount, along), 0)

    def of_candidates(self, places: Indices) -> "Views":
        """Some of the candidates, in the single precision that is enough for resampling."""
        pool, below = self.pool[places].astype(np.float32), self.below.astype(np.float32)
        damped_pool, discount = self.damped_pool[places], self.discount[places].astype(np.float32)
        of_pairs = discount, self.worth, self.is_other[places]
        return Views(pool, below, damped_pool, self.damped_below, self.weights, *of_pairs)

    def of_samples(self, samples: Indices) -> "Views":
        whole = self.pool, self.below, self.damped_pool, self.damped_below
        pool, below, damped_pool, damped_below = (unit_rows(v.take(samples, 1)) for v in whole)
        return replace(
            self, pool=pool, below=below, damped_pool=damped_pool, damped_below=damped_below
        )


def best_views(step: Step, genes: Genes, design_test: DesignTest | None) -> tuple[Views, Indices]:
    """Each candidate enters with the window at which it scores best, which is also given."""
    is_other = step.pool[:, None] != step.below
    damped_below, (rows, damped_rows) = genes.damped[step.below], genes.versions(step.pool)
    weights = redundancy_weights(damped_below)
    scores = np.square(genes.damped[damped_rows] @ damped_below.T * is_other) @ weights
    best, each = scores.argmax(axis=0), np.arange(len(step.pool))
    pool, below = genes.measured[rows[best, each]], genes.measured[step.below]
    sizes = np.maximum(np.abs(pool @ below.T), 1e-9)
    z, x = np.ix_(rows[best, each], step.below)
    design, samples = step.job.expression.design, pool.shape[1]
    held = tempered_correlations(sizes, genes.shapes, z, x, samples)
    if design_test:  # as the correlation that is as rare among independent samples
        p_values = design_test.p_values(*(end.ravel() for end in np.broadcast_arrays(z, x)))
        p_values = np.minimum(p_values.reshape(held.shape) * len(rows), 1)
        held = np.minimum(held, np.sqrt(-np.expm1(-(ndtri(p_values / 2) ** 2) / (samples - 2.5))))
    damped = genes.damped[damped_rows[best, each]], damped_below
    worth = design.effective_samples(*damped) / samples
    views = Views(pool, below, *damped, weights, held / sizes, worth, is_other)
    return views, np.array(genes.windows)[best]
