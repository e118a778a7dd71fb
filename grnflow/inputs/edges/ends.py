"""Which columns of a table are the regulators and the targets."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.numbers import is_number
from grnflow.inputs.edges.vocabulary import RELATIONS, end_of
from grnflow.inputs.ids import IdMatcher
from grnflow.inputs.tables.cells import is_heading
from grnflow.inputs.tables.keyed import counts_up


@dataclass(frozen=True)
class Clues:
    """What is known before the file is read, and where to say what was made of it."""

    genes: IdMatcher
    sources: frozenset[str]
    audit: Audit

    def gene(self, name: str) -> str:
        """The known gene that a name stands for, or nothing."""
        return next(iter(self.genes.candidates(name)), "")

    def share_of_sources(self, names: Iterable[str]) -> float:
        """Of the names that are known genes, the share that may regulate."""
        genes = [gene for gene in map(self.gene, names) if gene]
        return sum(gene in self.sources for gene in genes) / max(1, len(genes))


def choose_ends(
    body: pd.DataFrame, headings: dict[int, str], given: tuple[int | None, int | None], clues: Clues
) -> tuple[int, int]:
    """Of the pairs of columns that join known genes, the best headed, and then the leftmost."""
    ends = {at: end_of(headings[at]) for at in body}
    could = {at: _could_be_end(body[at]) for at in body}
    are_words = {at: not all(map(is_number, body[at].unique())) for at in body}
    genes = {
        at: body[at].map({name: clues.gene(name) for name in body[at].unique()}).to_numpy()
        for at in body
    }

    def joined(first: int, second: int) -> int:
        """An id beside its own symbol joins nothing, and nor do row numbers or scores."""
        a, b = genes[first], genes[second]
        return int(np.sum((a != "") & (b != "") & (a != b))) * (could[first] and could[second])

    pairs = {
        pair: joined(*pair)
        for pair in permutations(body, 2)
        if all(wanted in (None, at) for wanted, at in zip(given, pair, strict=True))
    }
    most = max(pairs.values())

    def fitness(pair: tuple[int, int]) -> tuple[int, ...]:
        first, second = pair
        votes = sum(
            (ends[at] == end) - (ends[at] not in (None, end))
            for at, end in zip(pair, ("source", "target"), strict=True)
        )
        plausible = could[first] + could[second]
        # Without known genes, headings over ids and names that are no numbers are the last hints.
        hints = [(bool(headings[at]) and is_heading(headings[at])) + are_words[at] for at in pair]
        return (
            3 * pairs[pair] >= most,
            votes,
            plausible,
            sum(hints) * (not most),
            -max(pair),
            -first,
        )

    return max(pairs, key=fitness)


def _could_be_end(cells: pd.Series) -> bool:
    """Not row numbers, scores, marks or kinds of interaction. Entrez ids are whole numbers."""
    names = set(cells.unique()) - {""}
    if 2 * sum(map(is_number, names)) > len(names):
        is_row_number = len(cells) > 3 and counts_up(cells.iloc[:100])
        return all(map(str.isdigit, names)) and not names <= {"0", "1"} and not is_row_number
    return not {name.lower() for name in names} <= RELATIONS


def are_swapped(sources: pd.Series, targets: pd.Series, clues: Clues) -> bool:
    """Whether the recipe's sources fill the targets' column, and not their own."""
    first, second = (clues.share_of_sources(column.tolist()) for column in (sources, targets))
    has_fewer = targets.nunique() < sources.nunique()
    return second > 1.5 * first and (second > 0.5 or has_fewer)
