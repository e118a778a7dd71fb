"""The genes whose products bind each motif."""

import re
from collections import defaultdict

from grnflow.core.audit import Audit
from grnflow.errors import UserError, counted, some
from grnflow.inputs.ids import IdMatcher, loose
from grnflow.inputs.motifs.matrices import Motif
from grnflow.inputs.quoting import examples
from grnflow.inputs.tables.grid import read_grid
from grnflow.recipe.files import File
from grnflow.recipe.prior import MotifScan

_VERSION = re.compile(r"(?<=\d{4})\.\d+$")
_PIECES = re.compile(r"[^_.()/$]+")
_VARIANT = re.compile(r"\(var\.\d+\)$")


def regulators_of(
    motifs: list[Motif], scan: MotifScan, matcher: IdMatcher, audit: Audit
) -> list[list[str]]:
    """For each motif, its genes in the matrix: those that the table gives, or else its names."""
    listed = _listed(scan.motif_genes, motifs, matcher) if scan.motif_genes else {}
    owners = [
        [gene for name in motif.names for gene in listed.get(_key(name), ())]
        or _named(motif.names, matcher)
        for motif in motifs
    ]
    lacking = [
        m.names[-1] for m, genes in zip(motifs, owners, strict=True) if m.names and not genes
    ]
    if not any(owners):
        raise UserError(
            f"prior: no motif in {scan.motifs.label} is named by a gene of the matrix. It has "
            f"{examples(lacking)}; the matrix has {some(matcher.genes, 3)}. Give inputs.symbols, "
            "or a table of motifs and their genes as motif_genes."
        )
    if lacking:
        message = (
            f"{scan.motifs.label}: left out {len(lacking):,} of {counted(len(motifs), 'motif')}, "
            f"which name no gene of the matrix ({examples(lacking)})."
        )
        audit.note("input", message)
    return owners


def _named(names: list[str], matcher: IdMatcher) -> list[str]:
    """By whole names, with both members of a dimer `A::B`; or else by a piece, as in `A_1.H12`."""
    names = [_VARIANT.sub("", name) for name in names]
    whole = [gene for name in names for one in name.split("::") for gene in matcher.find(one)]
    pieces = (piece for name in names for piece in _PIECES.findall(name) if len(piece) > 2)
    return whole or next(filter(None, (matcher.find(p) for p in pieces if not p.isdigit())), [])


def _key(name: str) -> str:
    return _VERSION.sub("", loose(name))


def _listed(file: File, motifs: list[Motif], matcher: IdMatcher) -> dict[str, list[str]]:
    """The genes by motif, from the two columns of a table that join the most."""
    known = {_key(name) for motif in motifs for name in motif.names}
    cells = read_grid(file).texts()
    joins: list[set[tuple[str, str]]] = []
    for heading, names in cells.items():
        keys = names.map(_key)
        others = cells[keys.isin(known)].drop(columns=heading)
        joins += [
            {(keys[row], gene) for row, cell in column.items() for gene in _genes(cell, matcher)}
            for _, column in others.items()
        ]
    if not any(joins):
        raise UserError(
            f"{file.label}: no line joins a motif to a gene. It needs a column of motifs, such as "
            f"{examples(name for motif in motifs for name in motif.names[:1])}, and one of genes, "
            f"such as {some(matcher.genes, 3)}."
        )
    listed = defaultdict(list)
    best = max(joins, key=len)
    for key, gene in sorted(best):
        listed[key].append(gene)
    return listed


def _genes(cell: str, matcher: IdMatcher) -> list[str]:
    return [gene for name in re.split(r"[,;]|::", cell) for gene in matcher.find(name.strip())]
