"""The prior's edges, from files, motifs or a DataFrame, matched to the matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from grnflow.core.dataset import Dataset
from grnflow.core.knowledge import NamedEdges
from grnflow.errors import UserError, at_key, some
from grnflow.inputs.edges import ENDS, EdgeList
from grnflow.inputs.edges.vocabulary import SIGNS
from grnflow.inputs.gene_lists import GeneFinder
from grnflow.inputs.named_edges import matched, named_edges
from grnflow.inputs.tables.grid import labels
from grnflow.recipe.model import Recipe
from grnflow.recipe.prior import MotifScan


def read_prior(
    dataset: Dataset, recipe: Recipe, finder: GeneFinder, sources: Sequence[str]
) -> list[NamedEdges]:
    """Each part of the prior. `sources` is empty if every gene may be one."""
    if dataset.prior is None and not recipe.prior:
        return []
    if not recipe.engine.uses_prior or recipe.engine.follows_paper():
        message = (
            f"The prior was not used: the {recipe.engine.name} engine, as set here, takes none. "
            "direct does, and so do ggm and cid unless their procedure is published."
        )
        finder.audit.warn("prior", message)
        return []
    parts = [] if dataset.prior is None else [matched("prior", dataset.prior, finder)]
    for source in recipe.prior or ():
        if isinstance(source, MotifScan):
            from grnflow.inputs.motifs import motif_edges  # it needs SciPy's statistics

            allowed, workers = set(sources or finder.matcher.genes), recipe.compute.worker_count
            with at_key("prior"):
                parts.append(motif_edges(source, finder.matcher, allowed, workers, finder.audit))
        else:
            parts.append(named_edges("prior", source, finder, sources))
    return parts


def prior_from_memory(edges: Any) -> pd.DataFrame:
    """A DataFrame of `source` and `target`, and perhaps `weight` and `sign`, as a file would be."""
    if not isinstance(edges, pd.DataFrame) or not set(ENDS) <= set(edges.columns):
        given = some(edges.columns) if isinstance(edges, pd.DataFrame) else type(edges).__name__
        raise UserError(
            "prior: give a DataFrame with the columns source and target, and if known weight and "
            f"sign; not {given}. A file goes under the recipe's key prior."
        )
    if edges.empty or edges[ENDS].isna().any(axis=None):
        raise UserError("prior: every edge needs a source and a target, and there must be some.")
    table = edges[ENDS].astype(str).apply(labels).reset_index(drop=True)
    for column in edges.columns.intersection(["weight", "sign"]):
        given = edges[column].reset_index(drop=True)
        if column == "sign":
            given = given.astype(object).map(lambda cell: SIGNS.get(str(cell).lower(), cell))
        table[column] = pd.to_numeric(given, errors="coerce").astype(float)
        for value in given[table[column].isna() & given.notna()].head(1):
            raise UserError(f"prior: the {column} {value!r:.40} is not a number. Correct it.")
    if "weight" in table:  # a missing weight counts as the weakest
        weights = table["weight"]
        weakest = np.nan_to_num(weights[weights != 0].abs().min(), nan=1)
        table["weight"] = weights.fillna(weakest)
    if "sign" in table:
        table["sign"] = np.sign(table["sign"].fillna(0))
    elif "weight" in table and (table["weight"] < 0).any():
        table["sign"] = np.sign(table["weight"])
    return EdgeList(table).distinct()
