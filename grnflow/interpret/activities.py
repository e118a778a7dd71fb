"""Each regulator's activity in each sample, read from its regulon."""

import numpy as np
import pandas as pd

from grnflow.core.expression import Expression
from grnflow.interpret.regulons import MOST_REGULATORS, Regulons
from grnflow.stats.activity import standard_activities


def activity_table(regulons: Regulons, expression: Expression) -> pd.DataFrame:
    """Regulators x samples, as the matrix orders them. Of too many, the largest regulons."""
    sizes = regulons.pairs[regulons.pairs["weight"] != 0].groupby("source", sort=False).size()
    largest = np.sort(np.argsort(-sizes.to_numpy(), kind="stable")[:MOST_REGULATORS])
    rows = sizes.index.to_numpy()[largest]
    values = standard_activities(regulons.weights(len(expression.genes))[rows], expression.matrix)
    genes = pd.Index(expression.genes[rows], name="gene")
    return pd.DataFrame(values, genes, pd.Index(expression.samples, name="sample"), copy=False)
