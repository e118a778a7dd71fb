"""Gene sets: a GMT file, or a table of genes and their terms."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from statistics import median

import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.gene_sets import GeneSet, GeneSets
from grnflow.core.numbers import MISSING
from grnflow.errors import UserError, counted, some
from grnflow.inputs.ids import IdMatcher
from grnflow.inputs.quoting import examples
from grnflow.inputs.tables.cells import label
from grnflow.inputs.tables.grid import Grid, read_grid
from grnflow.inputs.tables.keyed import Keyed, read_keyed
from grnflow.recipe.genes import GeneSetFile

_ACCESSION = re.compile(
    r"\b(?:[A-Z]{2,}:\d{4,}|R-[A-Z]{3}-\d+|(?:PF|IPR|WP|K|[a-z]{2,4})\d{5,6})\b"
)
_TERM_HEADING = re.compile(
    r"(.*[\W_])?(term|set|geneset|gs|pathway|category|module|cluster|go|process|function|class)s?"
    r"([\W_]?(id|name|accession))?",
    re.IGNORECASE,
)
_LISTED = re.compile(r"\s*[,;]\s*")
_NO_TEXT = re.compile(r"https?://\S*|na", re.IGNORECASE)
_NEGATED = re.compile(r"NOT(\|\w+)?")

Find = Callable[[str], Sequence[str]]
Line = tuple[str, str, Sequence[str]]
"""A set's name, its description, and names of genes in it."""


def read_gene_sets(files: Sequence[GeneSetFile], matcher: IdMatcher, audit: Audit) -> GeneSets:
    """The sets that hold a gene of the matrix. Lines that name one set, in any case, add up."""
    find = cache(matcher.find)
    descriptions: dict[str, str] = {}
    spellings: dict[str, str] = {}
    members: dict[str, dict[str, None]] = {}
    for file in files:
        grid, terms, names = read_grid(file), set(), set[str]()
        lines = _gmt(grid, find) if _is_gmt(grid, file, find) else _table(grid, file, find)
        for term, description, listed in lines:
            names.update(listed)
            if genes := [gene for name in listed for gene in find(name)]:
                term = spellings.setdefault(_spaced(term).casefold(), _spaced(term))
                terms.add(term)
                members.setdefault(term, {}).update(dict.fromkeys(genes))
                if description not in (term, *MISSING) and not _NO_TEXT.fullmatch(description):
                    descriptions.setdefault(term, _spaced(description))
        if not (found := sum(bool(find(name)) for name in names)):
            raise _mismatch(grid, sorted(names), matcher)
        message = (
            f"gene_sets ({file.label}): {counted(len(terms), 'set')}; {found:,} of its "
            f"{counted(len(names), 'id')} are in the matrix."
        )
        is_poor = 10 * found < min(len(names), len(matcher.genes))
        (audit.warn if is_poor else audit.note)("input", message)
    return {term: GeneSet(descriptions.get(term, ""), list(ids)) for term, ids in members.items()}


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _mismatch(grid: Grid, names: Sequence[str], matcher: IdMatcher) -> UserError:
    return UserError(
        f"gene_sets: none of the genes of {grid.name} is in the matrix. It has {examples(names)}; "
        f"the matrix has {some(matcher.genes, 3)}. Use one kind of id in both, or give "
        "inputs.symbols to translate."
    )


def _is_gmt(grid: Grid, file: GeneSetFile, find: Find) -> bool:
    """By its name, or by lines that each hold several genes."""
    if file.gene or file.term:
        return False
    genes = [{gene for cell in row[1:] for gene in find(label(cell))[:1]} for row in grid.sample()]
    return ".gmt" in file.label.lower() or median(map(len, genes)) > 1


def _gmt(grid: Grid, find: Find) -> Iterator[Line]:
    """Some files leave the descriptions out. Enrichr's put a weight after each gene."""
    starts = [row[:2] for row in grid.sample() if len(row) > 1]
    are_genes = [bool(find(label(second))) and second not in name for name, second in starts]
    first = 0 if 2 * sum(are_genes) > len(starts) else 1
    for row in range(len(grid.rows)):
        term, *cells = map(label, grid.cells(row))
        if term and cells:
            genes = [cell.partition(",")[0] for cell in cells[first:] if cell]
            yield term, cells[0] * first, genes


def _table(grid: Grid, file: GeneSetFile, find: Find) -> Iterator[Line]:
    """A cell may list several genes, or several accessions."""

    def names_in(cell: str) -> list[str]:
        return [cell] if find(cell) else list(filter(None, _LISTED.split(cell)))

    table = read_keyed(grid, lambda cell: any(map(find, names_in(cell))), file.gene, numbered=False)
    rows = table.body
    if len(rows.columns) < 2:
        raise UserError(f"gene_sets: {grid.name} needs two columns: genes, and their terms.")
    is_known = rows[table.key].isin(
        [c for c in rows[table.key].unique() if any(map(find, names_in(c)))]
    )
    if not is_known.any():
        yield "", "", list(rows[table.key])
        return
    at = (
        grid.column(file.term, table.headings)
        if file.term
        else _term_column(table, rows[is_known], grid)
    )
    negations = [
        cell for _, cells in rows.items() for cell in cells.unique() if _NEGATED.fullmatch(cell)
    ]
    rows = rows[~rows[at].isin(MISSING) & ~rows.isin(negations).any(axis=1)]
    about = _description_column(rows[is_known[rows.index]], table.key, at)
    for cell, places in rows.groupby(at, sort=False).indices.items():
        listed = [name for genes in rows[table.key].to_numpy()[places] for name in names_in(genes)]
        if len(terms := _ACCESSION.findall(cell)) > 1:
            yield from ((term, "", listed) for term in terms)
        else:
            yield cell, "" if about is None else rows[about].iloc[places[0]], listed


def _term_column(table: Keyed, rows: pd.DataFrame, grid: Grid) -> int:
    """Of the columns that sort the genes into sets: one of accessions, one headed like terms, or
    the only one. A name beside its accession makes no second choice."""
    others = [at for at in rows if at != table.key and not rows[at].isin(MISSING).all()]
    groupings = [at for at in others if not _are_alike(rows, at, table.key)] or others
    groupings = [at for at in groupings if rows[at].nunique() > 1] or groupings
    shares = {at: _share_of_accessions(rows[at]) for at in groupings}
    headed = [at for at in groupings if _TERM_HEADING.fullmatch(table.headings[at])]
    accessions = [at for at in groupings if shares[at] > 0.5]
    choices = [at for at in accessions if rows[at].str.contains("GO:").mean() > 0.5]
    choices = choices or [at for at in accessions if at in headed] or accessions or headed
    choices = choices or groupings
    if choices and all(_are_alike(rows, at, choices[0]) for at in choices):
        return int(choices[0])
    names = some(table.headings[at] or at + 1 for at in choices)
    raise UserError(
        f"gene_sets: in {grid.name}, the terms could be in any of the columns {names}. Choose one: "
        "{path: ..., term: ...}."
        if choices
        else f"gene_sets: {grid.name} gives no gene of the matrix a term."
    )


def _share_of_accessions(cells: pd.Series) -> float:
    counts = cells[~cells.isin(MISSING)].value_counts()
    return float(counts[[bool(_ACCESSION.search(c)) for c in counts.index]].sum() / counts.sum())


def _description_column(rows: pd.DataFrame, key: int, terms: int) -> int | None:
    return next((at for at in rows if at not in (key, terms) and _are_alike(rows, at, terms)), None)


def _are_alike(rows: pd.DataFrame, first: int, second: int) -> bool:
    """Whether two columns name the same things, but for a few."""
    if first == second:
        return True
    pairs = rows[[first, second]].drop_duplicates().map(_spaced).drop_duplicates()
    pairs = pairs[~pairs.isin(MISSING).any(axis=1)]
    return bool(pairs.nunique().min() > 0.9 * len(pairs))
