"""An order of genes and samples that depends on the values alone."""

import numpy as np

from grnflow.core.view import present
from grnflow.stats.arrays import Floats, Indices, Labels, blocks

_BLOCK_VALUES = 500_000
_ROUNDS = 3


def sort_in_place(
    values: Floats, genes: Labels, depths: Floats | None
) -> tuple[Indices, Indices, list[list[str]]]:
    """Sort the matrix. Returns the order of rows and of columns, and the sets of identical genes.

    Only identical genes, which no value tells apart, are ordered by name.
    """
    gene_keys, sample_keys = _keys(values, depths)
    rows, columns = np.argsort(gene_keys), np.argsort(sample_keys)
    twins = []
    for run in _close_runs(gene_keys[rows]):
        same: dict[bytes, list[int]] = {}
        for row in rows[run]:
            same.setdefault(values[row].tobytes(), []).append(row)
        groups = [sorted(group, key=genes.__getitem__) for group in same.values()]
        rows[run] = np.concatenate(groups)
        twins += [genes[group].tolist() for group in groups if len(group) > 1]
    for block in blocks(len(rows), _BLOCK_VALUES // len(columns)):
        values[block] = values[block].take(columns, axis=1)
    for block in blocks(len(columns), _BLOCK_VALUES // len(rows)):
        values[:, block] = values[rows, block]
    return rows, columns, twins


def _keys(values: Floats, depths: Floats | None) -> tuple[Floats, Floats]:
    """Smooth keys, so that rounding noise moves them little.

    Sums alone tie in ranked, standardised or sparse data. So each sample's key is refined by the
    keys of its genes, and each gene's by those of its samples.
    """
    genes, samples = values.shape
    parts = blocks(genes, _BLOCK_VALUES // samples)
    unit = np.sqrt(sum(np.sum(present(values[part]) ** 2) for part in parts) / values.size)
    gene_keys = np.zeros(genes)
    sample_keys = np.zeros(samples) if depths is None else np.log(depths)
    for _ in range(_ROUNDS):
        weights, refined = np.cos(sample_keys) / np.sqrt(samples), sample_keys.copy()
        for part in parts:
            scaled = present(values[part]) / unit
            bent = scaled / (1 + scaled * (scaled - 0.7))
            gene_keys[part] += bent @ weights
            refined += np.cos(gene_keys[part]) @ bent / np.sqrt(genes)
        sample_keys = refined
    return gene_keys, sample_keys


def _close_runs(keys: Floats) -> list[slice]:
    """The stretches of sorted keys that differ by no more than rounding noise."""
    close = np.diff(keys) <= 1e-11 * np.abs(keys).max()
    edges = np.flatnonzero(np.diff(close, prepend=False, append=False))
    return [slice(start, stop + 1) for start, stop in edges.reshape(-1, 2)]
