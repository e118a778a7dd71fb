"""The contract of a simulator."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar

from grnflow.contracts.plugin import Plugin

if TYPE_CHECKING:
    from numpy.random import Generator

    from grnflow.core.dataset import Dataset


class Simulator(Plugin):
    """A name, parameters as pydantic fields, and `simulate`."""

    kind: ClassVar[str] = "simulator"

    @abstractmethod
    def simulate(self, rng: Generator) -> Dataset:
        """Draw a data set, with its `true_edges` and any `gene_sets` that recipes may name."""

    def peak_bytes(self) -> float:
        """The memory that `simulate` takes, so that a size past the budget is refused at once."""
        return 0
