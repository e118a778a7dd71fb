"""The groups of samples that plots tell apart: conditions, cell types or compared groups."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from grnflow.outputs.palette import SERIES
from grnflow.stats.arrays import Indices, Labels

MOST_GROUPS = 3 * len(SERIES)
"""Each has its own pair of a colour and a shape."""


class Groups(NamedTuple):
    """The commonest labels, by name."""

    names: list[str]

    @classmethod
    def among(cls, labels: Labels) -> Self:
        sizes = pd.Series(labels[labels != ""]).value_counts(sort=False).sort_index()
        return cls(sorted(sizes.nlargest(MOST_GROUPS).index, key=_padded))

    def of(self, labels: Iterable[str]) -> Indices:
        """Each label's place among the names, or -1."""
        return np.asarray(pd.Index(self.names, object).get_indexer(pd.Index(labels, object)))


def _padded(name: str) -> str:
    """So that `day 2` comes before `day 10`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name)
