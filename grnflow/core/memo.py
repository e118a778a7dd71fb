"""What the passes over a matrix have shown, so that none is made twice."""

from collections.abc import Hashable
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np

from grnflow.core.pieces import Transform, holds, stored, transformed
from grnflow.stats.arrays import Floats

_LEAST_REPEATS = 20


class Memo:
    """Counts take few distinct values. A transform that makes all of them zero needs no pass, and
    transforms that agree on them, as `> 0` and `!= 0` do, share one."""

    def __init__(self, values: Any) -> None:
        self.values = values
        self._sums: dict[Hashable, Floats] = {}
        self._holds: dict[Transform, bool] = {}

    def holds(self, transform: Transform) -> bool:
        """Whether some value is not zero once it is transformed."""
        if transform not in self._holds:
            values = self.values if self._distinct is None else self._distinct
            self._holds[transform] = holds(values, transform)
        return self._holds[transform]

    def sums(self, transform: Transform, weights: Floats, axis: int) -> Floats:
        """The weighted sums of the transformed values along an axis. They must not be changed."""
        values = self.values if axis else self.values.T
        effect = transform if self._distinct is None else _digest(transform(self._distinct.copy()))
        if (key := (effect, _digest(weights), axis)) not in self._sums:
            sums = np.zeros(values.shape[0])
            if self.holds(transform):
                for rows, columns, piece in transformed(values, transform):
                    sums[rows] += piece @ weights[columns]
            self._sums[key] = sums
        return self._sums[key]

    @cached_property
    def _distinct(self) -> Floats | None:
        """The stored values, each once; or None, as soon as they prove to be many."""
        found, seen, kept = [np.zeros(1, np.float32)], 0, 0
        for part in stored(self.values):
            found.append(np.unique(part))
            seen, kept = seen + len(part), kept + len(found[-1])
            if _LEAST_REPEATS * kept > seen:
                return None
        return np.unique(np.concatenate(found)).astype(np.float64)


def _digest(values: Floats) -> bytes:
    return sha256(np.ascontiguousarray(values, np.float64).data).digest()
