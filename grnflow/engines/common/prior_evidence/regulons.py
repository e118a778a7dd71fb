"""A prior as each regulator's set of targets."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from grnflow.core.prior import PriorPart, entries
from grnflow.engines.common.prior_evidence import constants
from grnflow.stats.activity import activities
from grnflow.stats.arrays import Floats, Indices, Mask, evenly
from grnflow.stats.rows import Matrix


@dataclass(frozen=True)
class Regulons:
    """The sources that have edges, and their targets. Sparse arrays are regulators x genes."""

    regulators: Indices
    """Their rows in the matrix."""
    strengths: csc_array
    signs: csc_array
    trust: float = 1
    """How far the expression bears them out, from 0 to 1."""

    @classmethod
    def of(cls, part: PriorPart, trust: float = 1) -> "Regulons":
        _, strengths, signs = part
        regulators = np.flatnonzero(np.diff(strengths.indptr))
        return cls(regulators, strengths[regulators].tocsc(), signs[regulators].tocsc(), trust)

    @cached_property
    def signed(self) -> csc_array:
        """The strengths, negative where an edge represses."""
        return (self.strengths - 2 * self.strengths * (self.signs < 0)).tocsc()

    @cached_property
    def densities(self) -> Floats:
        """Each regulator's mean strength over all genes."""
        return np.asarray(self.strengths.mean(axis=1))

    @cached_property
    def shares(self) -> Floats:
        """Each gene's share of the edges that any regulator would have by chance.

        A long or much-studied promoter draws edges from all. A few regulators cannot show that:
        what they have in common may be their true targets.
        """
        totals, count = self.strengths.sum(axis=0), len(self.regulators)
        belief = (count - 1) / (count + 1)
        return np.asarray(belief * totals / totals.sum() + (1 - belief) / len(totals), np.float32)

    def places(self, rows: Indices) -> Indices:
        """Where each of these genes is among the regulators, or -1."""
        places = np.searchsorted(self.regulators, rows).clip(max=len(self.regulators) - 1)
        return np.where(self.regulators[places] == rows, places, -1)

    def holds(self, sources: Indices, targets: Indices) -> Mask:
        """Whether each source has an edge to its target. The two broadcast."""
        places = self.places(sources)
        return (places >= 0) & (entries(self.strengths, places, targets) > 0)

    def excess(self, genes: Indices, signed: bool = False) -> Floats:
        """Regulators x these genes: the strengths, less what chance would give."""
        weights = self.signed if signed else self.strengths
        totals = self._signed_totals if signed else self.densities * weights.shape[1]
        return np.asarray(weights[:, genes].toarray() - np.outer(totals, self.shares[genes]))

    def signed_excess(self, places: Indices, genes: Indices) -> Floats:
        """The same, signed, for paired regulators and genes."""
        return (
            entries(self.signed, places, genes) - self._signed_totals[places] * self.shares[genes]
        )

    def activities(self, profiles: Matrix) -> Floats:
        """Regulators x samples: the sum of all genes' profiles, weighted by their signed excess."""
        return activities(self.signed, profiles, self.shares)

    def sample(self, most: int) -> tuple[Indices, Floats]:
        """Some genes, mostly with edges, and the number of genes that each stands for."""
        has_edges = np.diff(self.strengths.indptr) > 0
        with_edges, without = np.flatnonzero(has_edges), np.flatnonzero(~has_edges)
        spare = max(int(constants.SHARE_WITHOUT_EDGES * most), most - len(with_edges))
        stands_for = np.zeros(len(has_edges))
        for kind, room in (without, spare), (with_edges, most - min(spare, len(without))):
            drawn = kind[evenly(len(kind), room)]
            stands_for[drawn] = len(kind) / max(1, len(drawn))
        genes = np.flatnonzero(stands_for)
        return genes, stands_for[genes]

    @cached_property
    def _signed_totals(self) -> Floats:
        return np.asarray(self.signed.sum(axis=1))
