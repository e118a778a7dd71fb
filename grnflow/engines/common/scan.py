"""The scan over all pairs, a strip of targets at a time."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats

F = TypeVar("F")


def scan(
    context: Context,
    shape: tuple[int, int],
    score: Callable[..., tuple[Floats, F]],
    strips: Sequence[Any],
    shared: tuple[Any, ...],
    keep: Callable[[F], None],
) -> Floats:
    """Fill a matrix of sources x targets, and hand what else each strip finds to `keep`.

    `score(strip, *shared)` gives the matrix's next columns, or just the top rows of those.
    """
    matrix, done = context.score_matrix(*shape), 0
    for scores, found in context.map("Scoring pairs", score, strips, *shared):
        matrix[: len(scores), done : done + scores.shape[1]] = scores
        done += scores.shape[1]
        keep(found)
    return matrix
