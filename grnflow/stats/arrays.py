"""Array types, and the cutting of work into blocks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Labels = NDArray[np.object_]


def blocks(length: int, size: int) -> list[slice]:
    """Slices of at most `size` (and at least one) items that cover `length`."""
    size = max(1, size)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def evenly(length: int, most: int) -> Indices:
    """At most `most` indices, spread evenly over `length`."""
    return np.linspace(0, length - 1, min(length, most)).round().astype(np.intp)


def pair_keys(first: Indices, second: Indices) -> Indices:
    """One number for each pair of genes, whichever comes first."""
    return np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)


def same_genes(rows: Indices, columns: Indices) -> tuple[Indices, Indices]:
    """The cells of a matrix of rows x columns at which a gene meets itself."""
    return np.intersect1d(rows, columns, assume_unique=True, return_indices=True)[1:]


def renumbered(genes: Indices) -> tuple[Indices, Indices]:
    """The distinct genes, and each gene's place among them, in which -1 stays."""
    distinct = np.unique(genes[genes >= 0]).astype(np.intp)
    return distinct, np.where(genes < 0, -1, np.searchsorted(distinct, genes))
