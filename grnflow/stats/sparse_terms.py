"""The CID test's terms of sparse genes, worked out when they are asked for."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from grnflow.stats.arrays import Floats, Indices, blocks, renumbered
from grnflow.stats.sparse import SparseRows

_BATCH_VALUES = 10_000_000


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

    def statistic(self, first: Indices, second: Indices) -> Floats:
        """As `Terms.statistic`."""
        found = np.zeros((len(first), len(second)), np.float32)
        for rows in self.matrix.strips(first):
            own = self.each(first[rows])
            for columns in self.matrix.strips(second):
                for x, y in product(own, self.each(second[columns])):
                    found[rows, columns] += np.square(x.inner(y))
        return found

    def against(self, terms: Floats, genes: Indices) -> Floats:
        """As `Terms.against`."""
        found = np.zeros((len(terms), len(genes)), np.float32)
        turned = np.ascontiguousarray(terms.reshape(-1, terms.shape[2]).T)
        for columns in self.matrix.strips(genes):
            for term in self.each(genes[columns]):
                products = term.times(turned).reshape(len(term), *terms.shape[:2])
                found[:, columns] += np.vecdot(products, products).T
        return found


TermValues = Floats | SparseTerms


def among(terms: TermValues, genes: Indices) -> tuple[Floats, Indices]:
    """An array that holds these genes' terms, and their places in it, in which -1 stays."""
    if isinstance(terms, np.ndarray):
        return terms, genes
    distinct, places = renumbered(genes)
    return terms[distinct], places


def batches(terms: TermValues, genes: Indices) -> list[slice]:
    """Cuts of tests x genes, such that `among` takes little memory for each."""
    if isinstance(terms, np.ndarray):
        return [slice(len(genes))]
    return blocks(len(genes), _BATCH_VALUES // (genes.shape[1] * terms.basis.size))
