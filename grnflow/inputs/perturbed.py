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
_NUMBER = re.compile(r"[\d\W]+|\d+\s\w+")
"""In a column that the recipe does not name, `2` or `2 h` is no gene, whatever has that id."""
_CONTROL = re.compile(r"wt|wild.?type|c(on)?tro?l|none|mock|non.?targeting|-", re.IGNORECASE)
_INTACT = re.compile(r"[^\s,;/|&]+?(\s?\(?\+/\+\)?|[\s_-](?i:wt|wild.?type)(?![^\W_]))")
_CONSTRUCT = re.compile(
    r"(?:s[hig]|ami?R|oe|OE|OX)(?=.*[A-Z\d])(..+)|(..+?)(?i:ko|kd|oe|ox|rnai)\d*"
)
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
            cells = dict.fromkeys(cell for cell in sheet[name] if not _NUMBER.fullmatch(cell))
            if any(_genes(cell, matcher) for cell in list(cells)[:_TRIED_CELLS]):
                found[name] = {cell: _genes(cell, matcher) for cell in cells}
    return found


def _is_control(cell: str) -> bool:
    cell = _INTACT.sub("", cell).strip()
    return cell in MISSING or bool(_CONTROL.fullmatch(cell))


def _genes(cell: str, matcher: IdMatcher) -> list[str]:
    """`hog1Δ`, `hy5-215`, `35S:HY5`, `shMYC` and `pif4 pif5` all name their genes, but `Trp53+/+`
    and `HY5 WT` do not. A lone number within a name is an allele's, whatever gene has that id."""
    if _is_control(cell):
        return []
    genes = []
    names = _BETWEEN_GENES.split(_INTACT.sub("", cell).strip())
    for name in [cell] if cell in matcher.genes else names:
        words = (word for word in _WORD.findall(name) if not word.isdigit())
        genes += _find(name, matcher) or [
            gene for word in words for gene in _in_word(word, matcher)
        ]
    return genes


def _in_word(word: str, matcher: IdMatcher) -> list[str]:
    construct = _CONSTRUCT.fullmatch(word)
    return _find(word, matcher) or _find(construct[1] or construct[2] if construct else "", matcher)


def _find(name: str, matcher: IdMatcher) -> list[str]:
    """`shCtrl` and `Ctrl 2` are controls, though CTRL is a gene."""
    return [] if _is_control(name) else matcher.find(name)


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
