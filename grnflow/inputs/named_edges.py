"""Edges whose names are matched to the matrix."""

from collections.abc import Sequence

import pandas as pd

from grnflow.core.knowledge import NamedEdges
from grnflow.errors import at_key
from grnflow.inputs.edges import ENDS, read_edges
from grnflow.inputs.gene_lists import GeneFinder
from grnflow.inputs.quoting import quotable
from grnflow.recipe.genes import EdgeFile


def named_edges(key: str, file: EdgeFile, finder: GeneFinder, sources: Sequence[str]) -> NamedEdges:
    """The edges of the file under a recipe key. `sources` is empty if every gene may be one."""
    with at_key(key):
        table = read_edges(file, finder.audit, finder.matcher, sources).distinct()
        return matched(f"{key} ({file.label})", table, finder)


def matched(place: str, table: pd.DataFrame, finder: GeneFinder) -> NamedEdges:
    """A table's edges with the ids of their names. Only a simulator's may match no gene."""
    names = dict.fromkeys(name for end in ENDS for name in table[end].unique())
    ids = {name: finder.matcher.find(name) for name in names}
    lacking = [name for name, genes in ids.items() if not genes]
    if place and len(lacking) == len(ids):
        raise finder.mismatch(place, lacking)
    return NamedEdges(place, table, ids, quotable(lacking, ids.keys() - lacking) if lacking else ())
