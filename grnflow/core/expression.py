"""The matrix that engines receive."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from grnflow.core.design import Design
from grnflow.stats.arrays import Floats, Indices, Labels


@dataclass(frozen=True)
class Expression:
    """The prepared matrix: finite float64 values, genes x samples, with no constant gene.

    Genes and samples are sorted by their values, so neither names nor file order reach an engine.
    It holds genes without a role too, since they show the structure that all genes share.
    """

    values: Floats
    genes: Labels
    samples: Labels
    design: Design = field(default_factory=Design)

    def rows(self, genes: Iterable[str]) -> Indices:
        """The row of each gene id, or -1 where there is none."""
        return np.asarray(pd.Index(self.genes).get_indexer(genes))
