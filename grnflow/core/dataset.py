"""An expression matrix as it was read or simulated, before any preparation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from grnflow.stats.arrays import Labels


@dataclass(frozen=True)
class Dataset:
    """Values with their labels and, from a simulator, the truth behind them."""

    values: Any
    """Genes x samples, as an array, a SciPy sparse array or `Spooled`. NaN is a missing value."""
    genes: Labels
    samples: Labels
    true_edges: pd.DataFrame | None = None
    """Columns `source`, `target` and `sign`."""
    gene_sets: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Sets that a recipe can name as `{simulated: NAME}` or, from an AnnData, as `{var: NAME}`."""
    gene_facts: pd.DataFrame | None = None
    """One row a gene, such as its true `role` and `layer`, written beside simulated data."""
    symbols: Mapping[str, str] = field(default_factory=dict)
    """Display names by gene id, where the file gives them."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Another id by which lists may name a row, such as the gene of a probe."""
    sample_sheet: pd.DataFrame | None = None
    """What is known of the samples, as text: one row each, in their order."""
    obs_names: Labels | None = None
    """If it came as an AnnData: all its cells, which a table for `obsm` must have."""
    prior: pd.DataFrame | None = None
    """Likely edges that came with the values, not from the recipe: see `NamedEdges.table`."""
