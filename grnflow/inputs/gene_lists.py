"""The genes that a recipe names: inline, in a file, by promoter motif, or from the simulator."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from grnflow.core.audit import Audit
from grnflow.core.gene_sets import GeneSets
from grnflow.core.numbers import is_number
from grnflow.errors import UserError, at_key, counted, some, suggest
from grnflow.inputs.ids import DATE, IdMatcher
from grnflow.inputs.promoters import genes_with_motif
from grnflow.inputs.quoting import could_be_id, examples, quotable
from grnflow.inputs.tables.cells import label
from grnflow.inputs.tables.grid import read_grid
from grnflow.inputs.tables.keyed import Keyed, read_keyed
from grnflow.inputs.verdicts import chosen_rows, refuse_rejected_rows
from grnflow.recipe.genes import (
    GeneFile,
    Genes,
    MarkedGenes,
    NamedSet,
    PromoterMotif,
    SimulatedGenes,
)

_REMARK = re.compile(r"\s+#(?!\d+$).*")


@dataclass(frozen=True)
class GeneFinder:
    """Resolves a recipe's gene lists against the matrix as it was read."""

    matcher: IdMatcher
    samples: Sequence[str]
    gene_sets: Mapping[str, Sequence[str]]
    audit: Audit
    named_sets: GeneSets = field(default_factory=dict)

    def resolve(self, key: str, genes: Genes) -> tuple[list[str], int]:
        """The matrix's ids for the list under a recipe key, and the number that it lacks."""
        with at_key(key):
            return self._resolve(key, genes)

    def _resolve(self, key: str, genes: Genes) -> tuple[list[str], int]:
        if isinstance(genes, str):
            return list(self.matcher.genes), 0
        if isinstance(genes, SimulatedGenes):
            if genes.simulated not in self.gene_sets:
                hint = suggest(genes.simulated, self.gene_sets)
                raise UserError(f"{key}: the data has no simulated set '{genes.simulated}'. {hint}")
            return list(self.gene_sets[genes.simulated]), 0
        if isinstance(genes, MarkedGenes):
            if not (marked := self.gene_sets.get(genes.var)):
                hint = suggest(genes.var, self.gene_sets) if marked is None else "It marks none."
                raise UserError(
                    f"{key}: no yes-or-no column '{genes.var}' of var marks genes. {hint}"
                )
            return [gene for gene in marked if gene in self.matcher.genes], 0
        if isinstance(genes, NamedSet):
            members = (gene for name in genes.gene_set for gene in self._named_set(key, name))
            return list(dict.fromkeys(members)), 0
        if isinstance(genes, PromoterMotif):
            return genes_with_motif(key, genes, self.matcher, self.audit), 0
        if isinstance(genes, GeneFile):
            names = read_gene_list(genes, self.matcher, self.audit)
            return self._match(f"{key} ({genes.label})", names, True)
        return self._match(key, [label(name) for name in genes], False)

    def _named_set(self, key: str, name: str) -> Sequence[str]:
        if not (sets := self.named_sets):
            raise UserError(f"{key} names the gene set '{name}'. Add the file as gene_sets.")
        names = {about: term for term, (about, _) in sets.items() if about} | {t: t for t in sets}
        folded = {text.casefold(): term for text, term in names.items()}
        if (term := names.get(name, folded.get(name.casefold()))) is None:
            hint = suggest(name, names)
            raise UserError(
                f"{key}: gene_sets has no set '{name}' with a gene of the matrix. "
                + (hint if hint.endswith("?") else f"It has {some(sets, 3)}.")
            )
        self.audit.note("input", f"{key}: {counted(len(sets[term].genes), 'gene')} of {term}.")
        return sets[term].genes

    def _match(self, place: str, names: list[str], is_file: bool) -> tuple[list[str], int]:
        found = {name: self.matcher.find(name) for name in names}
        genes = list(dict.fromkeys(gene for ids in found.values() for gene in ids))
        lacking = [name for name, ids in found.items() if not ids]
        if not genes:
            raise self.mismatch(place, lacking, is_file)
        if inexact := [
            f"{name} as {ids[0]}" if could_be_id(name) else ids[0]
            for name, ids in found.items()
            if ids[:1] not in ([], [name])
        ]:
            message = (
                f"{place}: matched by case, version, probe, symbol or part: {some(inexact, 3)}."
            )
            self.audit.note("ids_matched", message)
        if lacking:
            shown = quotable(lacking, found.keys() - lacking) if is_file else lacking
            message = (
                f"{place}: {len(lacking):,} of {counted(len(found), 'id')} left out, as not in "
                f"the matrix{': ' * bool(shown)}{some(shown, 10)}.{self._hints(shown)}"
            )
            self.audit.warn("ids_unmatched", message, genes=shown)
        elif is_file:
            self.audit.note("input", f"{place}: {counted(len(genes), 'gene')}, all in the matrix.")
        return genes, len(lacking)

    def mismatch(self, place: str, names: list[str], is_file: bool = True) -> UserError:
        """The error for a list that shares no id with the matrix."""
        if not names:
            return UserError(f"{place} is empty: it lists no genes.")
        remedy = "Use one kind of id in both, or give inputs.symbols to translate."
        if not set(self.samples).isdisjoint(names):
            remedy = "They are among its sample names, so the matrix is transposed."
        shown = examples(names) if is_file else some(names, 3)
        return UserError(
            f"{place}: none of its ids is in the matrix. It has {shown}; the matrix has "
            f"{some(self.matcher.genes, 3)}.{self._hints(names) or ' ' + remedy}"
        )

    def _hints(self, lacking: list[str]) -> str:
        hints = ""
        if unclear := [name for name in lacking if self.matcher.candidates(name)]:
            rivals = some(self.matcher.candidates(unclear[0]))
            hints += f" {unclear[0]} could be any of {rivals}: give the exact id."
        if dates := [name for name in lacking if DATE.fullmatch(name)]:
            hints += f" A spreadsheet has turned ids into dates ({some(dates, 3)}): restore them."
        return hints


def read_gene_list(file: GeneFile, matcher: IdMatcher, audit: Audit) -> list[str]:
    """The ids in a file: one column of it, or the whole of its only row."""
    grid = read_grid(file)
    if len(grid.rows) == 1 and file.column is None and not file.where:
        return [label(cell) for cell in grid.cells(0) if cell]
    table = read_keyed(
        grid, lambda name: matcher.candidates(_REMARK.sub("", name)), file.column, numbered=False
    )
    if file.where is None:
        refuse_rejected_rows(table, file.label, audit)
    else:
        table = replace(table, body=table.body[chosen_rows(grid, table, file.where)])
    if file.column is None and (rival := _rival_column(table, matcher)) is not None:
        first, second = (table.headings[at] or at + 1 for at in sorted((table.key, rival)))
        raise UserError(
            f"{grid.name} has different genes in the columns {first} and {second}. Put one gene "
            f"on each line, or choose: {{path: {file.label}, column: {first}}}."
        )
    return [_REMARK.sub("", name) for name in table.column(table.key) if name]


def _rival_column(table: Keyed, matcher: IdMatcher) -> int | None:
    """A second column of genes that are mostly not those of the key, as in a list of edges."""

    def genes_in(at: int) -> set[str]:
        return {gene for name in table.column(at) for gene in matcher.find(name)}

    chosen = genes_in(table.key)
    for at in range(len(table.headings)):
        genes = set() if all(map(is_number, table.column(at))) else genes_in(at)
        if 2 * len(genes - chosen) > len(genes) > len(chosen) / 10:
            return at
    return None
