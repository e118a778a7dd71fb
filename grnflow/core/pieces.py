"""A dense, sparse or spooled matrix, a piece at a time, cut along the way that it is stored."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from grnflow.core.spool import Spooled, Tape, line_blocks
from grnflow.stats.arrays import Floats, Indices, blocks

Transform = Callable[[Any], Any]
"""A function of each value alone. It must map 0 to 0, so that sparse stays sparse."""
_PIECE_VALUES = 250_000


def is_by_rows(values: Any) -> bool:
    """Whether the values of a row are stored together."""
    is_dense = isinstance(values, np.ndarray)
    return bool(values.flags.c_contiguous if is_dense else values.format == "csr")


def stored(values: Any) -> Iterator[Any]:
    """The stored values, without their places."""
    flat = values.ravel("K") if isinstance(values, np.ndarray) else values.data
    return (flat[part] for part in blocks(flat.size, _PIECE_VALUES))


def holds(values: Any, test: Transform) -> bool:
    """Whether some value passes a test."""
    return any(test(np.asarray(part, float)).any() for part in stored(values))


def transformed(values: Any, transform: Transform) -> Iterator[tuple[slice, slice, Any]]:
    """Each piece's rows, its columns, and its values, transformed in double precision."""
    if not is_by_rows(values) and is_by_rows(values.T):
        for columns, rows, piece in transformed(values.T, transform):
            yield rows, columns, piece.T
    elif isinstance(values, np.ndarray):
        for block in blocks(len(values), _PIECE_VALUES // max(1, values.shape[1])):
            yield block, slice(None), transform(np.asarray(values[block], np.float64))
    else:
        for block in line_blocks(values.indptr, _PIECE_VALUES):
            starts = values.indptr[block.start : block.stop + 1]
            part = slice(starts[0], starts[-1])
            data = transform(values.data[part].astype(np.float64))
            parts = (data, values.indices[part], (starts - starts[0]).astype(np.int32))
            yield block, slice(None), csr_array(parts, shape=(len(starts) - 1, values.shape[1]))


def chosen_rows(values: Any, rows: Indices) -> Iterator[tuple[slice, Any]]:
    """Blocks of these rows, in their order, with each block's place among them."""
    take = values.lines if isinstance(values, Spooled) else values.__getitem__
    for block in blocks(len(rows), values.shape[0] * _PIECE_VALUES // max(1, values.size)):
        yield block, take(rows[block])


def per_value(piece: Any, by_column: Floats | Indices) -> Any:
    """What is given for each column of a sparse piece, for each of its stored values."""
    if piece.format == "csr":
        return by_column[piece.indices]
    return by_column.repeat(np.diff(piece.indptr))


def mapped(values: Any, transform: Transform) -> Any:
    """A transformed copy."""
    if isinstance(values, np.ndarray):
        return transform(values)
    return with_data(values, map(transform, stored(values)), transform(values.data[:0]).dtype)


def with_data(values: Any, parts: Iterator[Any], dtype: Any) -> Any:
    """A sparse matrix with other values in the same places. It is spooled if this one is."""
    if isinstance(values, Spooled):
        tape = Tape(values.folder, dtype)
        for part in parts:
            tape.append(part)
        return replace(values, data=tape)
    data, end = np.empty(values.size, dtype), 0
    for part in parts:
        data[end : (end := end + len(part))] = part
    return type(values)((data, values.indices, values.indptr), shape=values.shape)
