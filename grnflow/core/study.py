"""What inference starts from: the prepared matrix, the genes' roles, and what is known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from grnflow.core.expression import Expression
from grnflow.core.gene_sets import GeneSets
from grnflow.core.roles import Roles
from grnflow.stats.arrays import Floats, Indices, Labels
from grnflow.stats.sparse import thinned

Measured = Callable[[Sequence[str], Indices], Floats]


@dataclass(frozen=True)
class Truth:
    """Known edges and regulators, as rows of the matrix, without repeats or self-loops."""

    edges: Indices | None = None
    """Shape (edges, 2): source, target."""
    regulators: Indices | None = None
    edges_missing: int = 0
    """Known edges left out because a gene of theirs is not in the matrix."""
    regulators_missing: int = 0


@dataclass(frozen=True)
class Study:
    """Everything that the inputs of a recipe come to."""

    expression: Expression
    roles: Roles
    truth: Truth = field(default_factory=Truth)
    symbols: Mapping[str, str] = field(default_factory=dict)
    """Display names by gene id, for the genes that have one."""
    sample_sheet: pd.DataFrame | None = None
    """What is known of the samples, as text, indexed by sample."""
    contrasts: Sequence[tuple[Indices, Indices]] = ()
    """Groups of samples, each with its controls, as columns of the matrix."""
    unranked: Measured | None = None
    """Where low counts were reranked for the tests: gives genes' values without that."""
    gene_sets: GeneSets = field(default_factory=dict)
    given_samples: Labels | None = None
    """The samples as the input ordered them, with those that were dropped."""
    from_anndata: bool = False

    def measured(self, genes: Sequence[str], samples: Indices | None = None) -> Floats:
        """These genes' values as they are to be shown, in some samples or in all."""
        expression = self.expression
        samples = np.arange(len(expression.samples)) if samples is None else samples
        if self.unranked:
            return self.unranked(genes, samples)
        return thinned(expression.matrix, expression.rows(genes), samples)
