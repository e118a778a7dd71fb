"""The `clr` engine."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat

from grnflow.core.roles import Roles
from grnflow.engines.common.pair_engine import InformationEngine
from grnflow.engines.common.scorer import Scorer
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, Mask


class Clr(InformationEngine):
    """Mutual information, scored by how far it stands out among each of the two genes' links.

    A gene's z is the pair's information, less the mean of that gene's with all genes, over their
    standard deviation, or 0 if that is negative. The score is the length of the two genes' z.
    """

    name: ClassVar[str] = "clr"
    score_meaning: ClassVar[str] = (
        "How far the pair's mutual information stands out among both genes' other pairs, in "
        "standard deviations."
    )
    citation: ClassVar[str] = (
        "Faith JJ et al. (2007). Large-scale mapping and validation of Escherichia coli "
        "transcriptional regulation from a compendium of expression profiles. PLoS Biology 5: e8."
    )
    requirement: ClassVar[str] = "has a CLR score of at least {self.min_score:g}"

    min_score: NonNegativeFloat = 3.0
    """The least CLR score of an edge."""

    @property
    def least_score(self) -> float:
        return self.min_score

    def scorer(self, plain: Scorer, genes: int, roles: Roles, context: Context) -> Scorer:
        rows = roles.genes
        strips = [rows[strip] for strip in plain.strips(len(rows), genes)]
        backgrounds = np.ones((2, genes), dtype=np.float32)
        results = context.map("Measuring backgrounds", _background, strips, plain, genes)
        backgrounds[:, rows] = np.hstack(list(results))
        means, spreads = backgrounds
        return _InContext(**vars(plain), means=means, spreads=spreads, min_score=self.min_score)


def _background(rows: Indices, scorer: Scorer, genes: int) -> Floats:
    information = scorer.information(rows, np.arange(genes))
    return np.array([information.mean(axis=1), np.maximum(information.std(axis=1), 1e-12)])


@dataclass(frozen=True)
class _InContext(Scorer):
    means: Floats
    spreads: Floats
    min_score: float

    def rank(self, measured: Floats, sources: Indices, targets: Indices) -> tuple[Floats, Mask]:
        information = self.measure.information(measured)
        a, b = (
            np.maximum(information - self.means[genes], 0) / self.spreads[genes]
            for genes in (sources[:, None], targets)
        )
        scores = np.sqrt(a * a + b * b)
        return scores, scores >= self.min_score
