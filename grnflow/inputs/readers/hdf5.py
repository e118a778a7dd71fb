"""A matrix in an HDF5 file, read once, in pieces. A large one is spooled, and never held whole."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from grnflow.core import spool
from grnflow.errors import UserError
from grnflow.inputs.budget import afford, spool_folder
from grnflow.stats.arrays import blocks, evenly

_LABEL_BYTES = 100
_PIECE_COPIES = 3
_SEEN_ROWS = 20


def read_matrix(matrix: Any, label: str) -> Any:
    """An HDF5 array, or AnnData's sparse one. The first stays dense, unless large and mostly 0."""
    if hasattr(matrix, "group"):
        if matrix.format == "csr":
            return read_compressed(matrix.group, matrix.shape, label)
        return read_compressed(matrix.group, matrix.shape[::-1], label).T
    if matrix.nbytes > spool.HELD_BYTES:
        afford(_SEEN_ROWS * matrix.nbytes / len(matrix), label)
        if np.mean(matrix[evenly(len(matrix), _SEEN_ROWS)] == 0) > 0.5:
            return read_as_sparse(matrix, label)
    afford(matrix.nbytes, label)
    return matrix[()]


def read_compressed(group: Any, shape: tuple[int, int], label: str) -> Any:
    """A group of `data`, `indices` and `indptr`, taken for a CSR matrix of this shape."""
    data, indices, (rows, columns) = group["data"], group["indices"], map(int, shape)
    afford(_LABEL_BYTES * (rows + columns) + group["indptr"].nbytes, label)
    indptr = group["indptr"][:].astype(np.int64)
    _require(len(indptr) == rows + 1 and indptr[0] == 0 and np.all(np.diff(indptr) >= 0), label)
    _require(indptr[-1] <= min(len(data), len(indices)), label)
    size = data.dtype.itemsize + 4

    def pieces() -> Iterator[csr_array]:
        for block in spool.line_blocks(indptr, spool.PIECE_VALUES):
            starts = indptr[block.start : block.stop + 1]
            afford(_PIECE_COPIES * size * int(starts[-1] - starts[0]), label)
            values, places = data[starts[0] : starts[-1]], indices[starts[0] : starts[-1]]
            _require(not len(places) or (places.min() >= 0 and places.max() < columns), label)
            where = (one.astype(np.int32, copy=False) for one in (places, starts - starts[0]))
            yield csr_array((_for_scipy(values), *where), shape=(len(starts) - 1, columns))

    return spool.spooled(pieces(), spool_folder(size * int(indptr[-1])))


def read_as_sparse(matrix: Any, label: str) -> Any:
    """A dense array, in blocks of whole chunks, so that each chunk is unpacked once."""
    rows, columns = matrix.shape
    afford(_LABEL_BYTES * (rows + columns), label)
    chunk = (matrix.chunks or (1,))[0]
    height = chunk * max(1, spool.PIECE_VALUES // max(1, chunk * columns))
    afford(_PIECE_COPIES * matrix.dtype.itemsize * min(rows, height) * columns, label)
    pieces = (_without_zeros(matrix[block]) for block in blocks(rows, height) or [slice(0)])
    return spool.spooled(pieces, spool_folder())


def _without_zeros(block: Any) -> csr_array:
    """Several times as fast as SciPy's own conversion."""
    rows, columns = block.shape
    places = np.flatnonzero(block != 0)
    starts = places.searchsorted(columns * np.arange(rows + 1))
    where = (one.astype(np.int32) for one in (places % max(1, columns), starts))
    return csr_array((_for_scipy(block.ravel()[places]), *where), shape=block.shape)


def _for_scipy(values: Any) -> Any:
    """It has no half precision, and takes only this machine's byte order."""
    dtype = np.promote_types(values.dtype, np.float32 if values.dtype.kind == "f" else np.uint8)
    return values.astype(dtype, copy=False)


def _require(is_sound: Any, label: str) -> None:
    if not is_sound:
        raise UserError(
            f"{label} is damaged: its sparse matrix has indices that do not fit its shape. "
            "Download or save it again."
        )
