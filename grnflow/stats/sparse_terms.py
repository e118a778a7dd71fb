"""The CID test's terms of sparse genes, worked out when they are asked for."""

from dataclasses import dataclass

import numpy as np

from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.sparse import SparseRows

_BATCH_VALUES = 50_000_000


@dataclass(frozen=True)
class SparseTerms:
    """Stands for an array of genes x terms x samples."""

    matrix: SparseRows
    basis: Floats
    """Terms x ranks."""
    scales: Floats

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.matrix), len(self.basis), self.matrix.width

    def __len__(self) -> int:
        return len(self.matrix)

    def __getitem__(self, genes: Indices | slice) -> Floats:
        distinct, places = np.unique(np.arange(len(self))[genes], return_inverse=True)
        return np.stack([term.dense(places) for term in self.each(distinct)], axis=1)

    def each(self, genes: Indices) -> list[SparseRows]:
        own = self.matrix.take(genes)
        return [own.by_rank(term).scaled(self.scales[genes]) for term in self.basis]


TermValues = Floats | SparseTerms


def among(terms: TermValues, genes: Indices) -> tuple[Floats, Indices]:
    """An array that holds these genes' terms, and their places in it, in which -1 stays."""
    if isinstance(terms, np.ndarray):
        return terms, genes
    distinct = np.unique(genes[genes >= 0])
    return terms[distinct], np.where(genes < 0, -1, np.searchsorted(distinct, genes))


def batches(terms: TermValues, genes: Indices) -> list[slice]:
    """Cuts of tests x genes, such that `among` takes little memory for each."""
    if isinstance(terms, np.ndarray):
        return [slice(len(genes))]
    return blocks(len(genes), _BATCH_VALUES // (genes.shape[1] * terms.basis.size))
