"""Matrices of genes x samples that are too large to hold dense, with the little of NumPy's
interface that the engines need: `shape`, `[rows]`, `take`, `@` and `.T`."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, NoReturn, Self, TypeVar, cast

import numpy as np

from grnflow.stats.arrays import Floats, Indices, blocks

BLOCK_VALUES = 1_000_000


class Rows(ABC):
    """Indexing gives dense rows, and so does a product. `take` keeps the compact form."""

    __array_ufunc__ = None  # so that NumPy leaves `array @ rows` to this class

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @abstractmethod
    def take(self, rows: Indices, axis: int = 0) -> "Rows": ...

    @abstractmethod
    def dense(self, rows: Indices) -> Floats: ...

    @abstractmethod
    def times(self, columns: Floats) -> Floats:
        """With samples x k: genes x k."""

    @abstractmethod
    def weighted(self, weights: Floats) -> Floats:
        """With genes x k: samples x k."""

    @abstractmethod
    def inner(self, other: Self) -> Floats:
        """Its genes x the other's."""

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Indices | slice | int) -> Floats:
        chosen = np.arange(len(self))[rows]
        return self.dense(chosen.ravel()).reshape(*chosen.shape, self.shape[1])

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("These rows may not fit in memory. Ask for some, or for all with [:].")

    def __matmul__(self, other: "Floats | Turned") -> Floats:
        if isinstance(other, Turned):
            return self.inner(other.rows)
        return self.times(other.reshape(len(other), -1)).reshape(len(self), *other.shape[1:])

    def __rmatmul__(self, weights: Any) -> Floats:
        return (self.T @ weights.T).T

    @property
    def T(self) -> "Turned":
        return Turned(self)


class Turned(NamedTuple):
    """Samples x genes."""

    rows: Any

    def __matmul__(self, weights: Floats) -> Floats:
        sums = self.rows.weighted(weights.reshape(len(weights), -1))
        return np.asarray(sums.reshape(-1, *weights.shape[1:]))


Matrix = Floats | Rows
M = TypeVar("M", bound=Matrix)


def products(first: Matrix, second: Matrix) -> Floats:
    """Rows x rows: the inner products of two matrices of one kind."""
    turned: Any = second.T
    return np.asarray(first @ turned)


def taken(matrix: M, rows: Indices) -> M:
    """Some rows, in the matrix's own form. An array is not copied for the sake of all its rows."""
    if isinstance(matrix, np.ndarray) and np.array_equal(rows, np.arange(len(matrix))):
        return matrix
    return cast(M, matrix.take(rows, axis=0))


def row_blocks(matrix: Matrix, values: int = BLOCK_VALUES) -> list[slice]:
    return blocks(len(matrix), values // matrix.shape[1])
