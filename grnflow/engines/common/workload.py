"""The size of a matrix as the engines' costs count it, whether it is held dense or sparse."""

from typing import NamedTuple

from grnflow.core.expression import Expression
from grnflow.stats.sparse import SparseRows

_SPARSE_SLOWNESS = 2.5
"""A stored value takes so many times as long to multiply as one of a dense matrix."""
_BYTES_PER_SAMPLE = 6000
"""For the few hundred genes or programmes that are dense at any one time."""


def perturbation_bytes(expression: Expression) -> int:
    """Of the copy of the matrix that perturbations' effects are judged on."""
    return expression.matrix.nbytes if expression.design.perturbations else 0


class Workload(NamedTuple):
    genes: int
    samples: int
    stored: int | None
    """The number of values, if the matrix stays sparse."""

    @classmethod
    def of(cls, expression: Expression, stays_sparse: bool = True) -> "Workload":
        matrix = expression.matrix
        stored = len(matrix.values) if stays_sparse and isinstance(matrix, SparseRows) else None
        return cls(len(matrix), matrix.shape[1], stored)

    @property
    def is_dense(self) -> bool:
        return self.stored is None

    @property
    def width(self) -> float:
        """The samples of a dense matrix whose products would take as long."""
        return self.samples if self.stored is None else _SPARSE_SLOWNESS * self.stored / self.genes

    def bytes(self, per_value: float, sources: int) -> float:
        """For an engine that holds so much of each dense value; or of a sparse matrix, one more
        form of its values, and two of its sources' dense rows."""
        if self.stored is None:
            return per_value * self.genes * self.samples
        return 4 * self.stored + self.samples * (8 * sources + _BYTES_PER_SAMPLE)
