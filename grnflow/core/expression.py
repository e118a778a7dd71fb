"""The matrix that engines receive."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from grnflow.core.design import Design
from grnflow.stats.arrays import Floats, Indices, Labels
from grnflow.stats.sparse import Held


@dataclass(frozen=True)
class Expression:
    """The prepared matrix: finite values, genes x samples, with no constant gene.

    Genes and samples are sorted by their values, so neither names nor file order reach an engine.
    It holds genes without a role too, since they show the structure that all genes share.
    """

    matrix: Held
    """Sparse if it is large and mostly zeros. `matrix[rows]` is a float64 array either way."""
    genes: Labels
    samples: Labels
    design: Design = field(default_factory=Design)

    @cached_property
    def values(self) -> Floats:
        """The whole matrix as a float64 array, which an atlas of cells may be too large for."""
        return self.matrix[:]

    def rows(self, genes: Iterable[str]) -> Indices:
        """The row of each gene id, or -1 where there is none."""
        return np.asarray(pd.Index(self.genes).get_indexer(genes))
