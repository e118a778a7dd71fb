"""Scoring and testing all sources x targets with one measure."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grnflow.contracts.measure import Measure
from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.engines.common.design_test import DesignTest
from grnflow.engines.common.discoveries import Discoveries, Pairs
from grnflow.engines.common.scan import scan
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, Mask, blocks, same_genes

_STRIP_PAIRS = 2_000_000
_BLOCK_VALUES = 500_000
_LEAST_SIDE, LEAST_SPARSE_SIDE = 128, 512
"""Thinner blocks would slow a matrix product."""


@dataclass(frozen=True)
class Scorer:
    """A measure on a prepared matrix. A subclass ranks the pairs in its own way."""

    measure: Measure
    genes: Any
    samples: int
    design_test: DesignTest | None
    least_side: int = field(default=_LEAST_SIDE, kw_only=True)

    def rank(self, measured: Floats, sources: Indices, targets: Indices) -> tuple[Floats, Mask]:
        """The scores of a block of pairs, and which of the pairs may become edges."""
        return self.measure.strengths(measured), np.ones(measured.shape, dtype=bool)

    def measured(self, sources: Indices, targets: Indices) -> Floats:
        """The measure's values: sources x targets, float32."""
        values = np.empty((len(sources), len(targets)), dtype=np.float32)
        side = max(2 * self.least_side, _BLOCK_VALUES // self.samples)
        for rows in blocks(len(sources), side):
            for columns in blocks(len(targets), side):
                block = self.measure.scores(self.genes, sources[rows], targets[columns])
                values[rows, columns] = block
        return values

    def information(self, genes: Indices, others: Indices) -> Floats:
        """Genes x others: their mutual information, with 0 between a gene and itself."""
        information = self.measure.information(self.measured(genes, others))
        information[same_genes(genes, others)] = 0
        return information

    def strips(self, length: int, across: int) -> list[slice]:
        """Tasks over `length` genes, each of which meets `across` others."""
        pairs = _STRIP_PAIRS * 128 // max(128, self.samples)
        return blocks(length, max(self.least_side, pairs // max(1, across)))


def scan_order(roles: Roles) -> tuple[Indices, Indices]:
    """Sources and targets, with the genes that are both last in the one and first in the other."""
    dual = np.intersect1d(roles.sources, roles.targets)
    sources, targets = np.setdiff1d(roles.sources, dual), np.setdiff1d(roles.targets, dual)
    return np.append(sources, dual), np.append(dual, targets)


def rank_pairs(scorer: Scorer, roles: Roles, found: Discoveries, context: Context) -> Ranking:
    """Rank every pair, and show `found` those that may be significant.

    Under a symmetric measure, the genes with both roles form a square of which only the upper
    triangle is computed. So each strip meets a leading run of the sources.
    """
    (sources, targets), alpha = scan_order(roles), found.family.significance.alpha
    first = len(np.setdiff1d(sources, targets)) if scorer.measure.symmetric else len(sources)
    least = scorer.measure.least_strength(scorer.genes, alpha)
    strips = scorer.strips(len(targets), len(sources))
    shared = scorer, sources, targets, first, least, alpha
    matrix = scan(context, (len(sources), len(targets)), _scan_strip, strips, shared, found.add)
    for strip in strips:
        _mirror(matrix[first:], strip)
    return Ranking(sources, targets, matrix)


def _scan_strip(
    strip: slice,
    scorer: Scorer,
    sources: Indices,
    targets: Indices,
    first: int,
    least: float,
    alpha: float,
) -> tuple[Floats, Pairs]:
    """`first` is the first source of the symmetric square."""
    sources, targets = sources[: first + strip.stop], targets[strip]
    measured = scorer.measured(sources, targets)
    scores, eligible = scorer.rank(measured, sources, targets)
    eligible &= (scorer.measure.strengths(measured) >= least) & (sources[:, None] != targets)
    corner = eligible[first + strip.start :]
    corner[:] = np.triu(corner, 1)
    places = np.flatnonzero(eligible)
    rows, columns = np.divmod(places, len(targets))
    x, y, values = sources[rows], targets[columns], measured.ravel()[places]
    p_values = np.array(scorer.measure.p_values(scorer.genes, values, x, y), dtype=float)
    if scorer.design_test:
        near = np.flatnonzero(p_values <= alpha)
        p_values[near] = np.maximum(p_values[near], scorer.design_test.p_values(x[near], y[near]))
    pairs = Pairs(x.astype(np.int32), y.astype(np.int32), scores.ravel()[places], values, p_values)
    return scores, pairs.take(p_values <= alpha)


def _mirror(square: Floats, strip: slice) -> None:
    """Copy a strip's part of the upper triangle into the lower."""
    own = slice(min(strip.start, len(square)), min(strip.stop, len(square)))
    square[own, : own.start] = square[: own.start, own].T
    square[own, own] = np.triu(square[own, own]) + np.triu(square[own, own], 1).T
