"""Rivals: the other sources that the data cannot tell from the one that was named."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from grnflow.core.expression import Expression
from grnflow.stats.arrays import Floats, Indices, Mask, blocks, evenly
from grnflow.stats.largest import largest
from grnflow.stats.rivals import rival_fits
from grnflow.stats.rows import Matrix
from grnflow.stats.sparse import SparseRows
from grnflow.stats.transforms import unit_rows

MOST_NAMED = 40
MOST_GIVEN = 20
"""Of the better edges into a target. A hub may have more than there are samples."""
SEPARATOR = ", "
_LEAST_SAMPLES, _LEAST_PAIRS = 8, 64
_BLOCK_VALUES, _TYPICAL_PAIRS = 2_000_000, 200


@dataclass(frozen=True)
class Rivals:
    """Judged on the values, since ranks turn an on/off response into the replicates' noise.

    Each method gives the columns `rival_count` and `rivals`, which names the best.
    """

    expression: Expression
    sources: Indices
    lagged: tuple[Matrix, Matrix] | None = None
    """Every gene as a source and as a target, where those are not just its values."""

    def of_pairs(self, sources: Indices, targets: Indices) -> pd.DataFrame:
        """Each pair on its own."""
        order = np.argsort(sources, kind="stable")  # so that a block has few
        found = self._of_links(sources[order], targets[order], np.full((len(targets), 0), -1))
        return found.set_axis(order).sort_index()

    def of_edges(self, sources: Indices, targets: Indices, is_judged: Mask) -> pd.DataFrame:
        """Best first. Each is judged given the better edges into its target, or has no rival."""
        target_of = pd.factorize(targets)[0]
        turns = pd.Series(targets).groupby(target_of).cumcount().to_numpy()
        edges, best = np.full((len(targets), MOST_GIVEN), -1), turns < MOST_GIVEN
        edges[target_of[best], turns[best]] = np.searchsorted(self.sources, sources[best])
        given = np.where(np.arange(MOST_GIVEN) < turns[:, None], edges[target_of], -1)
        order = np.flatnonzero(is_judged)[np.argsort(turns[is_judged], kind="stable")]
        found = self._of_links(sources[order], targets[order], given[order]).set_axis(order)
        others = np.flatnonzero(~is_judged)
        none = _table(np.zeros(len(others)), [""] * len(others)).set_axis(others)
        return pd.concat([found, none]).sort_index()

    def with_column(self, edges: pd.DataFrame) -> pd.DataFrame:
        """A table of edges by id, with their rivals. No correlation describes a U-shape."""
        sources, targets = (self.expression.rows(edges[end]) for end in ("source", "target"))
        is_open = (edges["sign"] != 0) & (edges["oriented_by"] != "perturbation")
        return edges.join(self.of_edges(sources, targets, is_open.to_numpy()))

    def of_regulators(self, regulators: Indices, followed: Floats) -> pd.DataFrame:
        """Sources that each follow a profile of several genes, as a unit row."""
        followed, none = followed.astype(np.float32), np.full((len(regulators), 0), -1)
        samples = self._samples(regulators, followed)
        return self._columns(regulators, followed, none, regulators, samples)

    def _of_links(self, sources: Indices, targets: Indices, given: Indices) -> pd.DataFrame:
        parts, some = [_table(np.empty(0), [])], evenly(len(targets), _TYPICAL_PAIRS)
        samples = self._samples(sources[some], self._as_targets(targets[some]))
        for at in blocks(len(targets), max(_LEAST_PAIRS, _BLOCK_VALUES // max(self._acting.shape))):
            own = self._as_targets(targets[at])
            parts.append(self._columns(sources[at], own, given[at], targets[at], samples))
        return pd.concat(parts, ignore_index=True)

    def _columns(
        self, named: Indices, targets: Floats, given: Indices, barred: Indices, samples: float
    ) -> pd.DataFrame:
        places = np.searchsorted(self.sources, named)
        fits = rival_fits(self._acting, places, targets, given, samples)
        is_source = np.isin(barred, self.sources)
        fits[np.searchsorted(self.sources, barred[is_source]), is_source] = 0
        rows, sizes = largest(fits, MOST_NAMED)
        names = self.expression.genes[self.sources][rows]
        listed = [SEPARATOR.join(own[kept]) for own, kept in zip(names, sizes > 0, strict=True)]
        return _table(np.count_nonzero(fits, axis=0), listed)

    def _samples(self, sources: Indices, targets: Floats) -> float:
        """No fewer than the conditions. Where one strong contrast leaves few effective samples,
        all close sources share it, and it is the other contrasts that tell them apart."""
        acting, design = (
            self._acting[np.searchsorted(self.sources, sources)],
            self.expression.design,
        )
        least = min(max(design.conditions, _LEAST_SAMPLES), acting.shape[1])
        return max(design.effective_samples(acting, targets), least) if len(acting) else 0

    @cached_property
    def _acting(self) -> Matrix:
        return self.lagged[0][self.sources] if self.lagged else self._unit(self.sources)

    def _as_targets(self, genes: Indices) -> Floats:
        return self.lagged[1][genes] if self.lagged else self._unit(genes)[:]

    def _unit(self, genes: Indices) -> Matrix:
        if isinstance(matrix := self.expression.matrix, SparseRows):
            return matrix.take(genes).unit()
        return unit_rows(matrix[genes]).astype(np.float32)


def _table(counts: np.ndarray, names: list[str]) -> pd.DataFrame:
    return pd.DataFrame({"rival_count": counts.astype(int), "rivals": pd.Series(names, dtype=str)})
