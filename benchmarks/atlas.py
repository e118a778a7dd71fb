"""Simulated single cells of any number, made in blocks so that they are never dense."""

import numpy as np
import pandas as pd
from scipy import sparse

GENES, SOURCES, TYPES, DONORS = 15_000, 1_250, 8, 8
_BLOCK = 500


def atlas(cells, genes=GENES, sources=SOURCES, seed=2027):
    """An AnnData of counts, about 11% non-zero, with its sources first; and the true edges.

    A third of the genes follow one source each. All differ between cell types and donors."""
    import anndata

    rng = np.random.default_rng(seed)
    levels = rng.normal(-3.15, 1.6, genes)
    by_type = rng.normal(size=(TYPES, genes)) * (rng.random((TYPES, genes)) < 0.2)
    by_donor = rng.normal(0, 0.15, (DONORS, genes))
    targets = sources + np.flatnonzero(rng.random(genes - sources) < 1 / 3)
    parents = rng.integers(sources, size=len(targets))
    weights = rng.uniform(0.4, 1, len(targets)) * rng.choice([-1, 1, 1], len(targets))
    types, donors = rng.integers(TYPES, size=cells), rng.integers(DONORS, size=cells)
    parts = []
    for start in range(0, cells, _BLOCK):
        at = slice(start, start + _BLOCK)
        logs = by_type[types[at]] + by_donor[donors[at]]
        logs[:, :sources] += rng.normal(0, 0.7, (len(logs), sources))
        logs[:, targets] += weights * logs[:, parents]
        logs += levels + rng.normal(0, 0.4, (len(logs), 1))
        parts.append(sparse.csr_matrix(rng.poisson(np.exp(logs)).astype(np.float32)))
    names = np.array([f"G{gene:05}" for gene in range(genes)], dtype=object)
    obs = pd.DataFrame({"cell_type": types, "donor": donors}).astype(str).add_prefix("c", axis=0)
    data = anndata.AnnData(sparse.vstack(parts, "csr"), obs, pd.DataFrame(index=names))
    return data, pd.DataFrame({"source": names[parents], "target": names[targets]})
