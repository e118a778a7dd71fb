"""Named sets of genes, such as GO terms or pathways."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class GeneSet(NamedTuple):
    description: str
    genes: Sequence[str]
    """In the ids of the matrix as it was read."""


GeneSets = Mapping[str, GeneSet]
