"""What a recipe's lists and tables say of the genes, in the ids of the matrix as it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from grnflow.core.gene_sets import GeneSets


@dataclass(frozen=True)
class NamedEdges:
    """Edges as a table names them."""

    place: str
    """The recipe's key and the file, for messages. Empty for a simulator's own edges."""
    table: pd.DataFrame
    """Each `source` and `target` once. Where the file has them: `weight`, of which more is
    stronger, and `sign`, which is 1, -1, or 0 if unknown."""
    ids: Mapping[str, Sequence[str]]
    """For each name: no gene of the matrix, one, or all the probes of one."""
    absent: Sequence[str] = ()
    """The names without a gene that a message may quote."""

    @property
    def pairs(self) -> set[tuple[str, str]]:
        return set(zip(self.table["source"].tolist(), self.table["target"].tolist(), strict=True))


@dataclass(frozen=True)
class Knowledge:
    """What the inputs hand to preparation beside the data set."""

    symbols: Mapping[str, str]
    lists: Mapping[str, list[str]]
    """The sources, the targets and the engine's own lists, in that order, by recipe key."""
    edges: NamedEdges | None = None
    regulators: list[str] | None = None
    regulators_missing: int = 0
    prior: Sequence[NamedEdges] = ()
    gene_sets: GeneSets = field(default_factory=dict)
    perturbed: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """For each column of the sample sheet that may say what was perturbed: each cell's genes."""
