"""An order of genes and samples that depends on the values alone."""

import numpy as np

from grnflow.core.view import View, present, squared
from grnflow.stats.arrays import Floats, Indices, Labels

_ROUNDS = 3


def find_order(
    view: View, ids: Labels, depths: Floats | None
) -> tuple[Indices, Indices, list[list[str]]]:
    """The order of the view's genes and of its samples, and the sets of identical genes.

    Only identical genes, which no value tells apart, are ordered by their `ids`.
    """
    gene_keys, sample_keys = _keys(view, depths)
    rows, twins = np.argsort(gene_keys), []
    runs = _close_runs(gene_keys[rows])
    close = [row for run in runs for row in rows[run]]
    values = dict(zip(close, view.genes(np.array(close)).dense(), strict=True)) if close else {}
    for run in runs:
        same: dict[bytes, list[int]] = {}
        for row in rows[run]:
            same.setdefault(values[row].tobytes(), []).append(row)
        groups = [sorted(group, key=ids.__getitem__) for group in same.values()]
        rows[run] = np.concatenate(groups)
        twins += [ids[group].tolist() for group in groups if len(group) > 1]
    return rows, np.argsort(sample_keys), twins


def _keys(view: View, depths: Floats | None) -> tuple[Floats, Floats]:
    """Smooth keys, so that rounding noise moves them little.

    Sums alone tie in ranked, standardised or sparse data. So each sample's key is refined by the
    keys of its genes, and each gene's by those of its samples.
    """
    genes, samples = view.shape
    unit = np.sqrt(view.gene_sums(squared).sum() / (genes * samples))

    def bent(values: Floats) -> Floats:
        scaled = present(values) / unit
        return np.asarray(scaled / (1 + scaled * (scaled - 0.7)))

    gene_keys = np.zeros(genes)
    sample_keys = np.zeros(samples) if depths is None else np.log(depths)
    for _ in range(_ROUNDS):
        gene_keys += view.gene_sums(bent, np.cos(sample_keys) / np.sqrt(samples))
        sample_keys += view.sample_sums(bent, np.cos(gene_keys) / np.sqrt(genes))
    return gene_keys, sample_keys


def _close_runs(keys: Floats) -> list[slice]:
    """The stretches of sorted keys that differ by no more than rounding noise."""
    close = np.diff(keys) <= 1e-11 * np.abs(keys).max()
    edges = np.flatnonzero(np.diff(close, prepend=False, append=False))
    return [slice(start, stop + 1) for start, stop in edges.reshape(-1, 2)]
