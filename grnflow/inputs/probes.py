"""From an array's probes to genes, through a platform table."""

import re
from dataclasses import replace

import numpy as np

from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.numbers import MISSING, is_number
from grnflow.errors import UserError, counted, some
from grnflow.inputs.ids import count_known, display_names, loose
from grnflow.inputs.readers.orientation import gene_likeness
from grnflow.inputs.tables.cells import words
from grnflow.inputs.tables.grid import read_grid
from grnflow.inputs.tables.keyed import read_keyed
from grnflow.recipe.inputs import Platform

_LOCUS = re.compile(r"AT[1-5CM]G\d{5}(\.\d+)?", re.IGNORECASE)
_BETWEEN_GENES = re.compile(r"\s*(?:///|[;,])\s*")
_NO_GENE = MISSING | {"---", "no_match"}
_SEQUENCE = re.compile(r"[ACGTN]{15,}", re.IGNORECASE)
_GENE_WORDS = {"gene", "genes", "symbol", "genesymbol", "orf", "locus", "agi", "entrez", "ensembl"}
_NOT_GENE_WORDS = {"start", "end", "stop", "position", "location", "title", "type", "description"}
_PROBE = re.compile(r".+_at$|ILMN_|[NX][MR]_|ENS[A-Z]*T")
"""Ids of a known form that are not yet those of genes."""
_JUDGED_PROBES = 2000


def map_probes(dataset: Dataset, platform: Platform, wanted: set[str], audit: Audit) -> Dataset:
    """Label rows by gene, leaving several to a gene; or keep the probes, with genes as aliases."""
    grid, probes = read_grid(platform), set(dataset.genes)
    table = read_keyed(grid, probes.__contains__)
    listed = table.column(table.key)
    if probes.isdisjoint(listed) or len(table.headings) < 2:
        raise UserError(
            f"{grid.name} gives no gene for any probe of the matrix. It has {some(listed, 3)}; "
            f"the matrix has {some(dataset.genes, 3)}. Give the platform table of this array."
        )
    if platform.column:
        places = [grid.column(platform.column, table.headings)]
    else:
        places = [at for at in range(len(table.headings)) if at != table.key]
    columns = [(at, cells) for at in places for cells in _fields(table.column(at))]
    scores = [_fitness(table.headings[at], cells, wanted) for at, cells in columns]
    column, cells = columns[scores.index(max(scores))]
    if not (platform.column or max(scores)[0]):
        raise UserError(
            f"{grid.name}: no column seems to hold genes. If one of {some(table.headings, 12)} "
            f"does, name it: {{path: {platform.label}, column: ...}}."
        )
    gene_of = {
        probe: gene
        for probe, cell in zip(listed, cells, strict=True)
        if probe in probes and (gene := _only_gene(cell))
    }
    names = display_names(listed, table.body.set_axis(table.headings, axis=1))
    lost = [probe for probe in dataset.genes if probe not in gene_of]
    message = (
        f"{grid.name}: {counted(len(gene_of), 'probe')} mapped to "
        f"{counted(len(set(gene_of.values())), 'gene')} by column "
        f"{table.headings[column] or column + 1}"
    )
    if platform.probes == "keep":
        audit.note("input", f"{message}; every probe stays a node.")
        symbols = {probe: names.get(probe, gene) for probe, gene in gene_of.items()}
        return replace(dataset, symbols=symbols, aliases=gene_of)
    dropped = f"; dropped for naming no gene or several: {some(lost)}" if lost else ""
    audit.note("input", f"{message}{dropped}.", genes=lost)
    rows = [row for row, probe in enumerate(dataset.genes) if probe in gene_of]
    return replace(
        dataset,
        values=dataset.values[rows],
        genes=np.array([gene_of[probe] for probe in dataset.genes[rows]], dtype=object),
        symbols={gene: names[probe] for probe, gene in gene_of.items() if probe in names},
    )


def _fields(cells: list[str]) -> list[list[str]]:
    """The column; or the symbols and ids in Affymetrix's `NM_1 // SYMBOL // title /// ...`."""
    if not any(" // " in cell for cell in cells):
        return [cells]
    entries = [[entry.split(" // ") for entry in cell.split(" /// ")] for cell in cells]
    return [
        [" /// ".join(fields[at] for fields in cell if len(fields) > at) for cell in entries]
        for at in (1, 0, 4)
    ]


def _fitness(heading: str, cells: list[str], wanted: set[str]) -> tuple[int, ...]:
    """Whether a column could name genes; then how many of the recipe's, and how plainly."""
    some_cells = cells[:: len(cells) // _JUDGED_PROBES + 1]
    genes = list(filter(None, map(_only_gene, some_cells)))
    said = set(words(heading))
    is_headed = bool(said & _GENE_WORDS) and not said & _NOT_GENE_WORDS
    # Places on the array and in the genome are numbers too, so only a heading makes Entrez ids.
    ids = {
        gene
        for gene in genes
        if not (" " in gene or _SEQUENCE.fullmatch(gene) or gene.startswith(("chr", "GO:")))
        and (not is_number(gene) or is_headed or not heading)
    }
    if 5 * len(ids) <= len(genes):
        return (False,)
    known = count_known(wanted, (name for cell in cells for name in _BETWEEN_GENES.split(cell)))
    is_filled = 4 * len(genes) > len(some_cells)
    are_genes = gene_likeness([gene for gene in genes if not _PROBE.match(gene)]) > 0
    return True, known, is_filled, is_headed, are_genes


def _only_gene(cell: str) -> str | None:
    """Arabidopsis loci take capitals, as everywhere but in platform tables."""
    names = set(_BETWEEN_GENES.split(cell)) - _NO_GENE
    genes = {name.upper() if _LOCUS.fullmatch(name) else name for name in names}
    if len(genes) > 1 and len(set(map(loose, genes))) == 1:  # transcripts of one gene
        return min(genes)[: len(loose(min(genes)))]
    return genes.pop() if len(genes) == 1 else None
