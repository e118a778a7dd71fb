"""The genes that a sample sheet names as perturbed, matched to the matrix."""

import re

import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.numbers import MISSING
from grnflow.core.sheet import sheet_column
from grnflow.errors import UserError, some
from grnflow.inputs.ids import IdMatcher
from grnflow.recipe.design import DesignColumns
from grnflow.recipe.model import Recipe

_BETWEEN_GENES = re.compile(r"[\s,;+/|&]+")
_WORD = re.compile(r"[A-Za-z\d][A-Za-z\d.]*")
_CONTROL = re.compile(r"wt|wild.?type|c(on)?tro?l|none|mock|non.?targeting|-", re.IGNORECASE)
_TRIED_CELLS = 30


def read_perturbed(
    sheet: pd.DataFrame | None, recipe: Recipe, matcher: IdMatcher, audit: Audit
) -> dict[str, dict[str, list[str]]]:
    """Each cell's genes, in the columns of `design.perturbed`, or else in all that name genes."""
    design, found = recipe.design, {}
    named = design.perturbed if isinstance(design, DesignColumns) else None
    for name in named or ():
        cells = dict.fromkeys(sheet_column(sheet, name, "design.perturbed"))
        found[name] = {cell: _genes(cell, matcher) for cell in cells if not _is_control(cell)}
    if named:
        _report(found, matcher, audit)
    elif sheet is not None and design != "independent":
        for name in sheet:
            cells = dict.fromkeys(sheet[name])
            if any(_genes(cell, matcher) for cell in list(cells)[:_TRIED_CELLS]):
                found[name] = {cell: _genes(cell, matcher) for cell in cells}
    return found


def _is_control(cell: str) -> bool:
    return cell.strip() in MISSING or bool(_CONTROL.fullmatch(cell.strip()))


def _genes(cell: str, matcher: IdMatcher) -> list[str]:
    """`hog1Δ`, `hy5-215`, `35S:HY5` and `pif4 pif5` all name their genes. A lone number within a
    name is an allele's, whatever gene has it for an id."""
    if _is_control(cell):
        return []
    genes = []
    for name in [cell] if cell in matcher.genes else _BETWEEN_GENES.split(cell.strip()):
        words = (word for word in _WORD.findall(name) if not word.isdigit())
        genes += matcher.find(name) or [gene for word in words for gene in matcher.find(word)]
    return genes


def _report(found: dict[str, dict[str, list[str]]], matcher: IdMatcher, audit: Audit) -> None:
    cells = {cell: genes for column in found.values() for cell, genes in column.items()}
    unknown = [cell for cell, genes in cells.items() if not genes]
    if len(unknown) == len(cells):
        holds = f"It holds {some(unknown)}" if unknown else "It holds only controls"
        raise UserError(
            f"design.perturbed: {' and '.join(found)} names no gene of the matrix. {holds}, and "
            f"the matrix has {some(matcher.genes, 3)}. Give ids, or add inputs.symbols."
        )
    if unknown:
        audit.note("input", f"design.perturbed: no gene of the matrix is named by {some(unknown)}.")
