"""From an array's probes to genes, through a platform table."""

import re
from dataclasses import replace

import numpy as np

from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.numbers import MISSING
from grnflow.errors import UserError, counted, some
from grnflow.inputs.ids import count_known, display_names
from grnflow.inputs.tables.cells import ID_HEADING
from grnflow.inputs.tables.grid import read_grid
from grnflow.inputs.tables.keyed import Keyed, read_keyed
from grnflow.recipe.inputs import Platform

_LOCUS = re.compile(r"AT[1-5CM]G\d{5}", re.IGNORECASE)
_BETWEEN_GENES = re.compile(r"\s*(?:///|[;,])\s*")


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
    column = (
        grid.column(platform.column, table.headings) if platform.column else _genes(table, wanted)
    )
    gene_of = {
        probe: gene
        for probe, cell in zip(listed, table.column(column), strict=True)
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


def _genes(table: Keyed, wanted: set[str]) -> int:
    """The column that holds most of the recipe's genes, or else the first headed like genes."""

    def fitness(at: int) -> tuple[int, bool]:
        heading, cells = table.headings[at], table.column(at)
        is_filled = 4 * sum(cell not in MISSING for cell in cells) > len(cells)
        return count_known(wanted, cells), bool(
            heading and is_filled and ID_HEADING.fullmatch(heading)
        )

    return int(max((at for at in table.body if at != table.key), key=fitness))


def _only_gene(cell: str) -> str | None:
    """Arabidopsis loci take capitals, as everywhere but in platform tables."""
    names = set(_BETWEEN_GENES.split(cell)) - MISSING - {"---", "no_match"}
    genes = {name.upper() if _LOCUS.fullmatch(name) else name for name in names}
    return genes.pop() if len(genes) == 1 else None
