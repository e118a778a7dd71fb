"""The gene sets in which each regulon is enriched, by the hypergeometric test."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from grnflow.core.gene_sets import GeneSets
from grnflow.interpret.regulons import Regulons
from grnflow.stats.arrays import Floats, Labels
from grnflow.stats.corrections import adjust

LEAST_GENES = 2
"""A smaller set could never stand out, and would only add to the number of tests."""
_COUNTS = ["overlap", "targets", "set_size", "background"]


def enrich(regulons: Regulons, sets: GeneSets, genes: Labels, alpha: float) -> pd.DataFrame:
    """The pairs of a regulator and a set that pass, by Benjamini and Hochberg over all of them."""
    names = np.array(sorted(sets), dtype=object)
    members = _members(sets, names, genes)
    targets = regulons.pairs.groupby("source")["target"].unique().to_dict()
    counts, tests = _overlaps(regulons, targets, members)
    p_values = _p_values(counts[_COUNTS])
    table = counts.assign(p_value=p_values, q_value=adjust(p_values, "bh", tests))
    table = table[table["q_value"] <= alpha].sort_values("p_value", kind="stable")
    held = [
        targets[source][np.isin(targets[source], members.indices[slice(*members.indptr[at:][:2])])]
        for source, at in zip(table["source"], table["set"], strict=True)
    ]
    return pd.DataFrame(
        {
            "source": genes[table["source"]],
            "gene_set": names[table["set"]],
            "description": np.array([sets[name].description for name in names[table["set"]]], str),
            **table[_COUNTS],
            "fold": table["overlap"] / table["targets"] * table["background"] / table["set_size"],
            **table[["p_value", "q_value"]],
            "genes": np.array([", ".join(genes[rows]) for rows in held], dtype=object),
        }
    ).reset_index(drop=True)


def _members(sets: GeneSets, names: Labels, genes: Labels) -> csr_array:
    """Sets x genes."""
    rows = pd.Index(genes).get_indexer([gene for name in names for gene in sets[name].genes])
    owners = np.repeat(np.arange(len(names)), [len(sets[name].genes) for name in names])
    places = owners[rows >= 0], rows[rows >= 0]
    return csr_array((np.ones(len(places[0]), np.int32), places), (len(names), len(genes)))


def _overlaps(regulons: Regulons, targets: dict, members: csr_array) -> tuple[pd.DataFrame, int]:
    """The counts of each test with an overlap, and the number of all tests."""
    by_gene, found, tests = members.T.tocsr(), [np.empty((0, 6), np.int32)], 0
    last = None
    for source, possible in regulons.possible.items():
        if possible is not last:  # most regulators share theirs
            last, all_sizes = possible, by_gene[possible].sum(axis=0)
            allowed = np.isin(np.arange(members.shape[1]), possible)
        own = targets[source][allowed[targets[source]]]
        sizes = all_sizes - allowed[source] * by_gene[[source]].toarray()[0]
        overlaps, is_tested = by_gene[own].sum(axis=0), sizes >= LEAST_GENES
        tests += int(is_tested.sum())
        at = np.flatnonzero(is_tested & (overlaps > 0))
        columns = source, at, overlaps[at], len(own), sizes[at], len(possible) - allowed[source]
        found.append(np.column_stack(np.broadcast_arrays(*columns)).astype(np.int32))
    return pd.DataFrame(np.concatenate(found), columns=["source", "set", *_COUNTS]), tests


def _p_values(counts: pd.DataFrame) -> Floats:
    """Most tests share their four counts with others, so each distinct one is done once."""
    from scipy.stats import hypergeom  # slower to import than a small run lasts

    overlap, targets, size, background = counts.drop_duplicates().to_numpy().T
    places = counts.groupby(_COUNTS, sort=False).ngroup().to_numpy()
    return np.asarray(hypergeom.sf(overlap - 1, background, size, targets))[places]
