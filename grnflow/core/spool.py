"""A sparse matrix that is too large to hold, kept in unnamed temporary files.

They are read with plain reads, since the pages of a memory map would count as the process's own.
"""

import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from grnflow.errors import UserError
from grnflow.stats.arrays import Indices

HELD_BYTES = 50_000_000
"""A sparse matrix up to this size stays in memory."""
PIECE_VALUES = 1_000_000


class Tape:
    """A one-dimensional array in a file. It is written in order, and read by slices."""

    def __init__(self, folder: Path, dtype: Any) -> None:
        self.folder, self.dtype, self.size = folder, np.dtype(dtype), 0
        self._file, self._lock = tempfile.TemporaryFile(dir=folder), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, _close, self._file)

    def append(self, part: NDArray[Any]) -> None:
        try:
            self._file.write(np.ascontiguousarray(part, self.dtype).data)
            self._file.flush()
        except OSError as error:
            raise no_room(self.folder, error.strerror) from error
        self.size += len(part)

    def __getitem__(self, part: slice) -> NDArray[Any]:
        start, stop, _ = part.indices(self.size)
        values = np.empty(stop - start, self.dtype)
        with self._lock:
            self._file.seek(start * self.dtype.itemsize)
            self._file.readinto(values.data)
        return values

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot open the file, so it gets the values."""
        return np.asarray, (self[:],)


def _close(file: Any) -> None:
    with suppress(OSError):  # what a full disk did not take is not needed
        file.close()


def no_room(folder: Path, reason: str | None) -> UserError:
    return UserError(
        f"A matrix this large is unpacked to disk, and {folder} lacks the room ({reason}). "
        "Set GRNFLOW_CACHE to a folder on a larger disk."
    )


@dataclass(frozen=True, eq=False)
class Spooled:
    """The parts of a SciPy CSR or CSC array, and what the readers and `View` need of its methods.

    A line is a row of a CSR matrix, or a column of a CSC one.
    """

    data: Tape
    indices: Tape
    indptr: Indices
    shape: tuple[int, int]
    folder: Path
    format: str = "csr"

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.data.dtype

    @property
    def size(self) -> int:
        return int(self.indptr[-1])

    @property
    def T(self) -> Self:
        return replace(self, shape=self.shape[::-1], format={"csr": "csc"}.get(self.format, "csr"))

    def lines(self, chosen: Indices) -> csr_array:
        """These lines, as rows in memory. Each run of neighbours is one read."""
        starts, stops = self.indptr[chosen], self.indptr[chosen + 1]
        breaks = np.flatnonzero(starts[1:] != stops[:-1])
        runs = list(map(slice, [*starts[:1], *starts[breaks + 1]], [*stops[breaks], *stops[-1:]]))
        data, indices = (
            np.concatenate([tape[run] for run in runs or [slice(0)]])
            for tape in (self.data, self.indices)
        )
        indptr = np.append(0, np.cumsum(stops - starts)).astype(np.int32)
        width = self.shape[self.format == "csr"]
        return csr_array((data, indices, indptr), shape=(len(chosen), width))

    def pieces(self, chosen: Indices | None = None) -> Iterator[csr_array]:
        """These lines, or all, a few at a time."""
        chosen = np.arange(len(self.indptr) - 1) if chosen is None else chosen
        parts = line_blocks(np.append(0, np.diff(self.indptr)[chosen].cumsum()), PIECE_VALUES)
        return (self.lines(chosen[part]) for part in parts)

    def __getitem__(self, key: Any) -> Any:
        """A copy of `[rows]` or `[:, columns]`."""
        rows, columns = key if isinstance(key, tuple) else (key, slice(None))
        if self.format == "csc":
            return self.T[columns, rows].T
        pieces = self.pieces(np.arange(self.shape[0])[rows])
        return spooled((piece[:, columns] for piece in pieces), self.folder)

    def toarray(self) -> NDArray[Any]:
        lines = np.vstack([piece.toarray() for piece in self.pieces()])
        return lines if self.format == "csr" else lines.T


def line_blocks(indptr: Indices, values: int) -> list[slice]:
    """Runs of lines that hold about so many values each. There is always one."""
    cuts = np.unique(indptr[:-1] // values, return_index=True)[1][1:].tolist()
    return list(map(slice, [0, *cuts], [*cuts, len(indptr) - 1]))


def spooled(pieces: Iterable[csr_array], folder: Path) -> Any:
    """One or more pieces of one type, stacked: in memory if they are small, or else on disk."""
    held, size, pieces = [], 0, iter(pieces)
    for piece in pieces:
        held.append(piece)
        if (size := size + piece.data.nbytes + piece.indices.nbytes) > HELD_BYTES:
            break
    else:
        return vstack(held, "csr")
    data, indices, lengths = Tape(folder, piece.dtype), Tape(folder, np.int32), []
    for piece in chain((held.pop(0) for _ in range(len(held))), pieces):
        data.append(piece.data)
        indices.append(piece.indices)
        lengths.append(np.diff(piece.indptr))
    indptr = np.append(0, np.concatenate(lengths).cumsum(dtype=np.int64))
    return Spooled(data, indices, indptr, (len(indptr) - 1, piece.shape[1]), folder)
