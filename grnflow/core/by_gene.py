"""Filling the rows of a sparse matrix of genes, a piece at a time."""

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
    """Append each row of a CSR piece of genes x samples to its gene's row, without the zeros.

    `first` is the number of the piece's first sample. `ends` is where each gene's next value
    goes, and moves on; it is negative for a gene that is not wanted.
    """
    values, samples, starts = piece
    for gene, end in enumerate(ends):
        if end >= 0:
            for at in range(starts[gene], starts[gene + 1]):
                if values[at] != 0:
                    data[end], indices[end] = values[at], first + samples[at]
                    end += 1
            ends[gene] = end
