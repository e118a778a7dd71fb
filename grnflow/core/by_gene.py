"""Sorting a sparse matrix by gene, from pieces that are sorted by sample."""

from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.compiled import kernel


@kernel
def deal(
    piece: tuple[Floats, Indices, Indices],
    first: int,
    ends: Indices,
    data: Floats,
    indices: Indices,
) -> None:
    """Append each value of a CSR piece of samples x genes to its gene's row, unless it is zero.

    `first` is the number of the piece's first sample. `ends` is where each gene's next value
    goes, and moves on; it is negative for a gene that is not wanted.
    """
    values, genes, starts = piece
    for sample in range(len(starts) - 1):
        for at in range(starts[sample], starts[sample + 1]):
            end = ends[genes[at]]
            if end >= 0 and values[at] != 0:
                data[end] = values[at]
                indices[end] = first + sample
                ends[genes[at]] = end + 1
