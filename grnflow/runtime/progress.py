"""How a run shows that its tasks advance."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

R = TypeVar("R")


class Progress(Protocol):
    def shown(self) -> AbstractContextManager[object]:
        """The time during which tasks run."""

    def track(self, label: str, results: Iterator[R], total: int) -> Iterator[R]:
        """Pass on the results of one map, counting them."""
