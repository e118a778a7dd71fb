"""The independent units of a comparison, and the test of its groups on their means."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.sparse import csr_array
from scipy.special import fdtrc

from grnflow.stats.arrays import Floats, Indices

_BETWEEN_UNITS = 0.1
"""A batch or trend that varies less than this among the units hardly moves their means."""


@dataclass(frozen=True)
class Units:
    """Each unit lies in one group. Its samples count once, by their mean."""

    names: list[str]
    """Of the groups. The first is the reference."""
    samples: Indices
    """The columns of the matrix that are in a group."""
    sample_units: Indices
    groups: Indices
    """Each unit's."""
    blocks: Indices
    """Each unit's, such as the donor of a pair. All 0 if nothing matches the units."""
    removed: Floats
    """Orthonormal rows over the `samples`: the batches and trends that were taken out."""
    summary: str = ""

    @cached_property
    def members(self) -> csr_array:
        """Units x `samples`."""
        count = len(self.samples)
        return csr_array((np.ones(count), (self.sample_units, np.arange(count))))

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.sample_units)

    @property
    def freedom(self) -> int:
        """What is left to judge a difference by. With none, there is no test."""
        nuisance, contrasts = self._model
        return (len(self.groups) - len(nuisance) - len(contrasts)) * bool(len(contrasts))

    @property
    def can_judge(self) -> bool:
        """Two factors of two levels each leave one degree of freedom, which judges nothing."""
        return self.freedom > int(self.blocks.any())

    def bundled(self, most: int) -> "Units":
        """About this many units at most, by joining some of the same group."""
        if len(self.groups) <= most:
            return self
        places = pd.Series(self.groups).groupby(self.groups).cumcount().to_numpy()
        bundles = codes(self.groups, places // -(-len(self.groups) // most))
        groups = self.groups[np.unique(bundles, return_index=True)[1]]
        return replace(
            self, sample_units=bundles[self.sample_units], groups=groups, blocks=0 * groups
        )

    def means(self, values: Floats) -> Floats:
        """Rows over all samples become rows over the units."""
        return np.asarray(values[:, self.samples] @ self.members.T / self.sizes)

    def group_means(self, values: Floats) -> Floats:
        """Rows over the units become rows over the groups."""
        return values @ _indicators(self.groups).T / np.bincount(self.groups)

    def p_values(self, values: Floats) -> Floats:
        """For rows over the units: the F test of the groups, after the blocks and the batches."""
        if not self.freedom:
            return np.full(len(values), np.nan)
        nuisance, contrasts = self._model
        left = values - values @ nuisance.T @ nuisance
        explained = np.square(left @ contrasts.T).sum(axis=1)
        rounding = 1e-12 * np.vecdot(values, values) + 1e-100
        error = np.maximum(np.vecdot(left, left) - explained, rounding) / self.freedom
        return np.asarray(fdtrc(len(contrasts), self.freedom, explained / len(contrasts) / error))

    @cached_property
    def _model(self) -> tuple[Floats, Floats]:
        """Orthonormal rows over the units: what is allowed for, and what the groups add to it."""
        roots = np.sqrt(self.sizes)
        _, shares, axes = np.linalg.svd(self.removed @ self.members.T / roots, full_matrices=False)
        rows = np.vstack([_indicators(self.blocks), axes[shares**2 > _BETWEEN_UNITS] / roots])
        nuisance = orth(rows.T, 1e-8).T
        return nuisance, _beyond(_indicators(self.groups), nuisance)


def is_confounded(groups: Indices, removed: Floats) -> bool:
    """Whether all that parts the groups was taken out of the values."""
    return not len(_beyond(_indicators(groups), orth(np.vstack([removed, groups * 0 + 1]).T).T))


def codes(*columns: np.ndarray) -> Indices:
    """A number for each combination of values, in order of appearance."""
    return np.asarray(pd.MultiIndex.from_arrays(columns).factorize()[0])


def _indicators(groups: Indices) -> Floats:
    return (np.arange(groups.max() + 1)[:, None] == groups).astype(float)


def _beyond(rows: Floats, basis: Floats) -> Floats:
    """Orthonormal rows that span what these add to an orthonormal basis."""
    _, lengths, axes = np.linalg.svd(rows - rows @ basis.T @ basis, full_matrices=False)
    return np.asarray(axes[lengths > 1e-4])
