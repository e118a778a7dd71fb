"""One unit vector for each gene that a procedure needs, computed once for all layers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, blocks, evenly
from grnflow.stats.damping import damp, tempered
from grnflow.stats.tails import Shapes, correlation_shapes

R = TypeVar("R")

_TASK_VALUES = 2_000_000
_BACKGROUND_VALUES = 50_000_000
_LEAST_BACKGROUND = 2000


@dataclass(frozen=True)
class Vectors:
    """Vectors for some sorted rows of the matrix, looked up by those rows."""

    rows: Indices
    values: Floats

    def __getitem__(self, rows: Indices) -> Floats:
        return self.values[self.places(rows)]

    def places(self, rows: Indices) -> Indices:
        return np.searchsorted(self.rows, rows)


def transformed(
    values: Floats,
    rows: Indices,
    transform: Callable[[Floats], Floats],
    context: Context,
    dtype: type = np.float64,
) -> Vectors:
    """These rows after a transform that takes each gene on its own."""
    parts = blocks(len(rows), _TASK_VALUES // values.shape[1])
    results = context.map("Scaling genes", _apply, [rows[p] for p in parts], values, transform)
    vectors: Floats = np.empty((len(rows), values.shape[1]), dtype)
    for part, result in zip(parts, results, strict=True):
        vectors[part] = result
    return Vectors(rows, vectors)


def shapes(vectors: Vectors, context: Context) -> Shapes:
    """How far each gene's values are from normal."""
    parts = blocks(len(vectors.rows), _TASK_VALUES // vectors.values.shape[1])
    results = context.map("Sizing up ties", _apply, parts, vectors.values, correlation_shapes)
    return Shapes(*map(np.concatenate, zip(*results, strict=True)))


def damped(values: Floats, rows: Indices, context: Context) -> Vectors:
    """These rows and the other genes, damped together. Of a huge matrix, an even sample of the
    others is enough to show the programmes."""
    others = np.setdiff1d(np.arange(len(values)), rows)
    most = max(_LEAST_BACKGROUND, _BACKGROUND_VALUES // values.shape[1])
    rows = np.union1d(rows, others[evenly(len(others), most)])
    vectors = transformed(values, rows, tempered, context, np.float32)
    return replace(vectors, values=damp(vectors.values))


def _apply(rows: Indices | slice, values: Floats, transform: Callable[[Floats], R]) -> R:
    return transform(values[rows])
