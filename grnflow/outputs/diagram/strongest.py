"""The part of a big network that can be drawn."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

CONSIDERED_EDGES = 3000
DRAWN_EDGES = 1200
DRAWN_GENES = 100
DRAWN_GENES_A_LAYER = 40


def drawn_edges(edges: pd.DataFrame, layers: Mapping[str, int] | None) -> pd.DataFrame:
    """The strongest edges whose genes there is room for, overall or in their layers.

    Stacked layers take turns, so that each has its share.
    """
    turn = edges.groupby("layer").cumcount() if layers else edges["layer"]
    rows = turn.to_numpy().argsort(kind="stable")[:CONSIDERED_EDGES]
    listed = edges.iloc[rows].set_axis(rows)
    room = DRAWN_GENES_A_LAYER if layers else DRAWN_GENES
    genes: set[str] = set()
    filled: Counter[int] = Counter()
    kept = []
    for row, ends in enumerate(zip(listed["source"], listed["target"], strict=True)):
        wanted = Counter(layers[gene] if layers else 0 for gene in set(ends) - genes)
        if all(filled[layer] + count <= room for layer, count in wanted.items()):
            genes.update(ends)
            filled.update(wanted)
            kept.append(row)
    return listed.iloc[kept[:DRAWN_EDGES]]
