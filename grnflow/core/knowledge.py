"""What a recipe's lists and tables say of the genes, in the ids of the matrix as it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class NamedEdges:
    """Edges as a table names them."""

    place: str
    """The recipe's key and the file, for messages. Empty for a simulator's own edges."""
    pairs: set[tuple[str, str]]
    ids: Mapping[str, Sequence[str]]
    """For each name: no gene of the matrix, one, or all the probes of one."""


@dataclass(frozen=True)
class Knowledge:
    """What the inputs hand to preparation beside the data set."""

    symbols: Mapping[str, str]
    lists: Mapping[str, list[str]]
    """The sources, the targets and the engine's own lists, in that order, by recipe key."""
    edges: NamedEdges | None = None
    regulators: list[str] | None = None
    regulators_missing: int = 0
