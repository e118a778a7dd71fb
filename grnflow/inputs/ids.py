"""Matching the gene ids in a user's list to those of the matrix."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import pandas as pd

from grnflow.core.numbers import MISSING
from grnflow.inputs.tables.cells import SYMBOL_HEADING

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|m[aä]r?z|okt|dez)"
DATE = re.compile(
    rf"\d\d?[-./ ]+{_MONTH}\.?([-./ ]\d\d(\d\d)?)?|{_MONTH}[-/ ]\d\d"
    r"|\d{4}-\d\d-\d\d([ T]00:00:00)?|\d\d?/\d\d?/\d\d(\d\d)?|\d\d\.\d\d\.\d{4}",
    re.IGNORECASE,
)
"""What a spreadsheet makes of SEPT2, MARCH1 or OCT4."""

# Only a long accession has a version. In Nkx2.5, F54D5.1 and AC012345.2 the suffix names the gene.
_VERSIONED = re.compile(r"(?![a-z]{1,2}\d{5,6}\.)(.*\d{5})(\.\d+)+")

_BETWEEN_PARTS = re.compile(
    r"\s*(?:\||//+|;)\s*|^(?:gene|rna|transcript)[-:]| ?\([+-]\)$| \((?=[^()]+\)$)|(?<=\w)\)$"
)
_ACCESSION_FIRST = re.compile(r"([A-Za-z][A-Za-z\d]*\d{5}(?:\.\d+)?)[_: ](.+)")
_YEAST_PROTEIN = re.compile(r"([A-Z][a-z]{2}\d+|Y[A-Pa-p][LRlr]\d{3}[WCwc](?:-[A-Za-z])?)p")

Table = Mapping[str, list[str]]


def loose(name: str) -> str:
    """An id without its case and version."""
    name = name.casefold()
    if name.endswith(".0") and name[:-2].isdigit():  # an Entrez id that has been a float
        return name[:-2]
    return match[1] if "." in name and (match := _VERSIONED.fullmatch(name)) else name


def parts(name: str) -> list[str]:
    """The ids within a compound one, such as `gene-X|X`, `NM_1 // X // title` or `Gcn4p`."""
    if name.replace(".", "").isalnum() and not name.endswith("p"):  # most ids, so be quick
        return []
    if match := _ACCESSION_FIRST.fullmatch(name) or _YEAST_PROTEIN.fullmatch(name):
        found = [piece for group in match.groups() for piece in _BETWEEN_PARTS.split(group)]
    else:
        found = _BETWEEN_PARTS.split(name)
    found = [piece.strip("()") for piece in found] if found != [name] else []
    return [piece for piece in dict.fromkeys(found) if piece not in MISSING and piece != "---"]


def count_known(wanted: Collection[str], labels: Iterable[str]) -> int:
    """How many of the wanted ids are among these labels or their parts, in any case or version."""
    if not wanted:
        return 0
    labels = list(labels)
    forms = chain(labels, *filter(None, map(parts, labels)))
    return len(set(map(loose, wanted)).intersection(map(loose, forms)))


def display_names(ids: Sequence[str], notes: pd.DataFrame) -> dict[str, str]:
    """Each id's symbol, if a column of these notes is headed like symbols."""
    for at, heading in enumerate(notes.columns):
        if SYMBOL_HEADING.fullmatch(str(heading)):
            names = zip(ids, map(str, notes.iloc[:, at]), strict=True)
            return {gene: name for gene, name in names if name != gene and name not in MISSING}
    return {}


@dataclass(frozen=True)
class RowLabels:
    column: int
    """The position of the ids among the columns that were offered."""
    ids: list[str]
    symbols: dict[str, str]
    aliases: dict[str, str]


def choose_ids(labels: pd.DataFrame, wanted: Collection[str], is_settled: bool) -> RowLabels:
    """The ids among the columns that label the genes, of which the first is the usual choice.

    The column that holds most of the recipe's genes is never lost. It becomes the ids if it tells
    all rows apart and is not just their symbols, and else an alias.
    """
    columns = [list(map(str, labels.iloc[:, at])) for at in range(labels.shape[1])]
    distinct = [len(set(column) - MISSING) for column in columns]
    known = [
        count_known(wanted, column) if 2 * count > len(labels) and len(columns) > 1 else 0
        for column, count in zip(columns, distinct, strict=True)
    ]
    best = known.index(max(known))
    are_ids = distinct[best] == len(labels) and not SYMBOL_HEADING.fullmatch(labels.columns[best])
    ids, others = (best, 0) if are_ids and not is_settled else (0, best)
    pairs = zip(columns[ids], columns[others], strict=True)
    aliases = {gene: name for gene, name in pairs if name != gene and name not in MISSING}
    notes = labels.iloc[:, [at for at in range(len(columns)) if at != ids]]
    symbols = display_names(columns[ids], notes)
    return RowLabels(ids, columns[ids], symbols, {} if aliases == symbols else aliases)


class IdMatcher:
    """Finds genes by id: exactly, then by case, version, symbol or part, if only one fits."""

    def __init__(
        self,
        genes: Iterable[str],
        symbols: Mapping[str, str] | None = None,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.genes = dict.fromkeys(genes)
        self._symbols, self._aliases = symbols or {}, aliases or {}

    def find(self, name: str) -> list[str]:
        """The matrix's ids for a name: none, one, or all the probes of one gene."""
        found = self.candidates(name)
        return found if len({self._aliases.get(gene, gene) for gene in found}) == 1 else []

    def candidates(self, name: str) -> list[str]:
        """The ids that a name fits by the strictest rule under which it fits any."""
        if name in self.genes:
            return [name]
        if found := self._whole(name) or self._by_part.get(loose(name)):
            return found
        return list(dict.fromkeys(gene for part in parts(name) for gene in self._whole(part)))

    def match(self, names: Iterable[str]) -> list[str | None]:
        """For each name, the matrix's one id for it, or None."""
        names = list(names)
        found = {name: self.find(name) for name in set(names)}
        return [found[name][0] if len(found[name]) == 1 else None for name in names]

    def _whole(self, name: str) -> list[str]:
        for key, table in self._rules:
            if found := table.get(key(name)):
                return found
        return []

    @cached_property
    def _by_part(self) -> Table:
        table: dict[str, list[str]] = defaultdict(list)
        for gene in self.genes:
            for part in set(map(loose, parts(gene))):
                table[part].append(gene)
        return table

    @cached_property
    def _rules(self) -> list[tuple[Callable[[str], str], Table]]:
        ids = [(gene, gene) for gene in self.genes] + list(self._named(self._aliases))
        symbols = list(self._named(self._symbols))
        rules: list[tuple[Callable[[str], str], Table]] = []
        for key, pairs in (
            (str, ids),
            (str.casefold, ids),
            (loose, ids),
            (str, symbols),
            (str.casefold, symbols),
        ):
            table: dict[str, list[str]] = defaultdict(list)
            for name, gene in pairs:
                if gene not in (found := table[key(name)]):
                    found.append(gene)
            rules.append((key, table))
        return rules

    def _named(self, names: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        return ((name, gene) for gene, name in names.items() if gene in self.genes)
