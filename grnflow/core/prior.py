"""What was known of the edges before the expression was seen."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from grnflow.stats.arrays import Floats, Indices, Mask


class PriorPart(NamedTuple):
    """One table of edges, or one scan. Both arrays are genes x genes: source, then target."""

    name: str
    strengths: csr_array
    """Above 0 and up to 1, which all the edges of a table without weights have."""
    signs: csr_array
    """1 or -1, where the sign is known."""


@dataclass(frozen=True)
class Prior:
    """Known or likely edges, by row of the matrix. A source without any is unknown, not absent."""

    parts: tuple[PriorPart, ...]
    trust: float = 1
    """From 0 to 1: how far the expression bears it out, once an engine has judged that."""
    common: Floats | None = None
    """For each source, the strength up to which its edges are too common to show a direction."""

    @cached_property
    def strengths(self) -> csr_array:
        """Each edge's strength in the part where it is strongest."""
        return reduce(csr_array.maximum, (part.strengths for part in self.parts))

    def holds(self, sources: Indices, targets: Indices) -> Mask:
        """Whether each source has an edge to its target. The two broadcast."""
        return entries(self.strengths, sources, targets) > 0

    def arrows(self, first: Indices, second: Indices) -> Indices:
        """1 if only the first regulates the second, -1 if only the reverse is known, or else 0."""
        return self._points(first, second).astype(int) - self._points(second, first)

    def _points(self, sources: Indices, targets: Indices) -> Mask:
        least = 0 if self.common is None else self.common[sources]
        return (entries(self.strengths, sources, targets) > least) & ~self.holds(targets, sources)

    def among(self, rows: Indices) -> "Prior":
        """The prior of the matrix that these rows make."""
        return Prior(
            tuple(
                PriorPart(name, strengths[rows][:, rows], signs[rows][:, rows])
                for name, strengths, signs in self.parts
            ),
            self.trust,
            None if self.common is None else self.common[rows],
        )


def entries(array: csr_array, rows: Indices, columns: Indices) -> Floats:
    """The cells of a sparse array at these places, which broadcast and may be none."""
    rows, columns = np.broadcast_arrays(rows, columns)
    if not rows.size:
        return np.zeros(rows.shape, array.dtype)
    return np.asarray(array[rows.ravel(), columns.ravel()]).reshape(rows.shape)
