"""What was perturbed in each sample: as the sheet says, or as an obvious compendium shows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.design import DESIGN_COLUMNS, Design
from grnflow.core.expression import Expression
from grnflow.core.perturbations import Perturbations
from grnflow.core.sheet import sheet_column
from grnflow.errors import counted
from grnflow.prepare.design.contrasts import codes
from grnflow.recipe.design import DesignColumns
from grnflow.recipe.model import Recipe
from grnflow.stats.arrays import Indices, Mask, blocks, evenly
from grnflow.stats.sparse import Held
from grnflow.stats.transforms import deviations

STANDS_OUT = 5
"""A column that the recipe does not name counts if its genes' own values fall, in their
samples, by this many standard errors."""
FALL, SHARE, SPARE = 5, 0.2, 4
"""Without a sheet: the deviations that a gene must fall in one sample, and the share of sources
and of samples that must show such a fall, beyond the few outliers that any data has."""
KEPT_SHARE = 0.5
"""Samples are compared within a factor's groups if that leaves this much of the contrast."""
_BLOCK_VALUES, _TRIED_GENES = 1_000_000, 50

Pairs = tuple[Indices, Indices]
"""Rows and columns of the matrix."""


def with_perturbations(
    expression: Expression,
    sheet: pd.DataFrame | None,
    columns: Mapping[str, Mapping[str, Sequence[str]]],
    sources: Indices,
    recipe: Recipe,
    audit: Audit,
) -> Expression:
    """`columns` holds each cell's genes, for the columns that may say what was perturbed."""
    if recipe.design == "independent" or recipe.engine.follows_paper():
        return expression
    is_named = isinstance(recipe.design, DesignColumns) and recipe.design.perturbed
    found = {
        name: _places(sheet_column(sheet, name, "design.perturbed"), genes, expression)
        for name, genes in columns.items()
    }
    found = {name: at for name, at in found.items() if is_named or _stand_out(at, expression)}
    basis = " and ".join(f"the column {name}" for name in found) or "the values"
    rows, samples = np.hstack([*found.values()] or [knockouts(expression.matrix, sources)])
    if not (perturbations := _perturbations((rows, samples), expression)):
        if is_named:
            audit.warn("perturbed", "No usable gene is perturbed in some samples and not others.")
        return expression
    genes, marks = perturbations.genes, perturbations.samples
    message = (
        f"{counted(len(genes), 'gene')} perturbed, in {counted(marks.any(axis=0).sum(), 'sample')} "
        f"(from {basis})."
    )
    audit.note("perturbed", message, genes=genes.tolist())
    return replace(expression, design=_with(expression.design, perturbations))


def _perturbations(places: Pairs, expression: Expression) -> Perturbations | None:
    """Of the genes that have controls."""
    rows, own = np.unique(places[0], return_inverse=True)
    marks = np.zeros((len(rows), len(expression.samples)), dtype=bool)
    marks[own, places[1]] = True
    if not (has_controls := ~marks.all(axis=1)).any():
        return None
    genes, marks = expression.genes[rows[has_controls]], marks[has_controls]
    return Perturbations(genes, marks, _settings(marks, expression.design.factors))


def _with(design: Design, perturbations: Perturbations) -> Design:
    table, genes, marks = design.table, perturbations.genes, perturbations.samples
    if table is None:
        table = pd.DataFrame("", range(marks.shape[1]), list(DESIGN_COLUMNS))
    table = table.assign(perturbed=[", ".join(sorted(genes[own])) for own in marks.T])
    return replace(design, table=table, perturbations=perturbations)


def _places(cells: np.ndarray, genes: Mapping[str, Sequence[str]], expression: Expression) -> Pairs:
    pairs = [(gene, at) for at, cell in enumerate(cells) for gene in genes.get(cell, ())]
    rows = expression.rows([gene for gene, _ in pairs])
    return rows[rows >= 0], np.array([at for _, at in pairs], dtype=np.intp)[rows >= 0]


def _stand_out(places: Pairs, expression: Expression) -> bool:
    """Whether the genes are lower where they are named. Higher would not do, since cell types
    are named for their markers."""
    if not (named := _perturbations(places, expression)):
        return False
    scores = named.shifts(expression.matrix[expression.rows(named.genes)])[named.samples]
    return bool(-scores.sum() / np.sqrt(len(scores)) > STANDS_OUT)


def knockouts(values: Held, sources: Indices) -> Pairs:
    """A source is knocked out in its lowest sample if it falls further there than any other does,
    and twice as far as in its lowest twentieth of samples."""
    count, samples = len(sources), values.shape[1]
    needed = max(SHARE * count + SPARE, SHARE * samples)
    if needed > min(count, samples):
        return sources[:0], sources[:0]
    lowest, falls, usual = np.empty(count, dtype=np.intp), np.empty(count), np.empty(count)
    deepest, low = np.zeros(samples), max(2, samples // 20)
    for block in blocks(count, _BLOCK_VALUES // samples):
        z = deviations(values[sources[block]])
        lowest[block], falls[block] = z.argmin(axis=1), -z.min(axis=1)
        usual[block] = -np.partition(z, low)[:, low]
        deepest = np.maximum(deepest, -z.min(axis=0))
    fell = (falls > np.maximum(FALL, 2 * usual)) & (falls == deepest[lowest])
    fell &= fell.sum() >= needed
    return sources[fell], lowest[fell]


def _settings(marks: Mask, factors: Sequence[Indices]) -> Indices:
    """The groups of the factors that cut across the perturbations, such as treatment or time."""
    some = marks[evenly(len(marks), _TRIED_GENES)]
    settings = codes(np.zeros(marks.shape[1]))
    for factor in factors:
        finer = codes(settings, factor)
        sizes = np.bincount(finer)
        counts = np.array([np.bincount(finer, own) for own in some])
        within = (counts * (1 - counts / sizes)).sum(axis=1)
        if np.median(within / some.var(axis=1)) >= KEPT_SHARE * len(settings):
            settings = finer
    return settings
