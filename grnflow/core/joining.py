"""Sparse matrices put together, without holding any that is large."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from grnflow.core.pieces import chosen_rows
from grnflow.core.spool import PIECE_VALUES, Spooled, line_blocks, spooled

SLAB_VALUES = 4 * PIECE_VALUES


def stacked(matrices: Sequence[Any], folder: Path) -> Any:
    """Dense, sparse or spooled matrices, one below another, as a sparse or spooled one."""
    dtype = np.result_type(*(matrix.dtype for matrix in matrices))
    pieces = (
        csr_array(piece, dtype=dtype)
        for matrix in matrices
        for _, piece in chosen_rows(_by_rows(matrix), np.arange(matrix.shape[0]))
    )
    return spooled(pieces, folder)


def summed(slabs: Iterable[csr_array], rows: int, folder: Path) -> Any:
    """The sum of matrices of one shape. They are set down in turn, and then read in step."""
    stack = spooled(slabs, folder)
    take = stack.lines if isinstance(stack, Spooled) else stack.__getitem__
    lines = np.arange(stack.shape[0]).reshape(-1, rows)
    starts = np.append(0, np.diff(stack.indptr).reshape(lines.shape).sum(axis=0).cumsum())

    def pieces() -> Iterator[csr_array]:
        for block in line_blocks(starts, PIECE_VALUES):
            own = lines[:, block]
            parts = take(own.ravel())[np.arange(own.size).reshape(own.shape).T.ravel()]
            merged = (parts.data, parts.indices, parts.indptr[:: len(own)].copy())
            piece = csr_array(merged, shape=(own.shape[1], stack.shape[1]))
            piece.sum_duplicates()
            yield piece

    return spooled(pieces(), folder)


def _by_rows(matrix: Any) -> Any:
    if not isinstance(matrix, Spooled):
        return matrix if isinstance(matrix, np.ndarray) else matrix.tocsr()
    if matrix.format == "csr":
        return matrix

    def slabs() -> Iterator[csr_array]:
        for block in line_blocks(matrix.indptr, SLAB_VALUES):
            part = matrix.lines(np.arange(block.start, block.stop)).T.tocsr()
            yield csr_array((part.data, part.indices + block.start, part.indptr), matrix.shape)

    return summed(slabs(), matrix.shape[0], matrix.folder)
