"""Which genes may regulate which: the allowed pairs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from grnflow.core.prior import Prior
from grnflow.stats.arrays import Indices, Mask


@dataclass(frozen=True)
class Roles:
    """The rows of the matrix that may regulate and that may be regulated, each sorted."""

    sources: Indices
    targets: Indices
    named: Mapping[str, Indices] = field(default_factory=dict)
    """The engine's own gene lists, by parameter."""
    prior: Prior | None = None
    """Known or likely edges from the sources, if the recipe gives any."""

    @property
    def genes(self) -> Indices:
        """The rows that have a role."""
        return np.union1d(self.sources, self.targets)

    @property
    def pairs(self) -> int:
        """The number of ordered pairs of different genes that the roles allow."""
        both = np.intersect1d(self.sources, self.targets)
        return len(self.sources) * len(self.targets) - len(both)

    @property
    def unordered_pairs(self) -> int:
        """The same, with two genes that may regulate each other counted once."""
        both = len(np.intersect1d(self.sources, self.targets))
        return self.pairs - both * (both - 1) // 2

    def allow(self, sources: Indices | int, targets: Indices | int) -> Mask:
        """Whether each source may regulate its target. Roles orient an edge if they forbid the
        reverse: `~roles.allow(target, source)`."""
        may_be = np.isin(sources, self.sources) & np.isin(targets, self.targets)
        return may_be & np.not_equal(sources, targets)
