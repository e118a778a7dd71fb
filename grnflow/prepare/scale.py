"""How the values reach a log scale, without the samples' depth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.numbers import decimal_mark, number
from grnflow.core.seeds import seeded
from grnflow.core.sheet import sheet_column
from grnflow.core.view import View, present
from grnflow.errors import UserError, counted
from grnflow.prepare.depth import PANEL_GENES, size_factors
from grnflow.prepare.kind import recognise
from grnflow.prepare.low_counts import rerank
from grnflow.recipe.model import Recipe
from grnflow.recipe.prepare import Prepare
from grnflow.runtime.tasks import TaskRunner
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.rows import row_blocks
from grnflow.stats.sparse import Held, rewrite

_BLOCK_VALUES = 250_000
_UNEVEN_TOTALS = 2


@dataclass(frozen=True)
class Scaling:
    """What to do to the values, as decided from the whole matrix."""

    logs: bool = False
    factors: Floats | None = None
    reranks: bool = False

    def apply(self, matrix: Held, columns: Indices, recipe: Recipe, audit: Audit) -> Held:
        """Normalise, fill and log a matrix, which is spent. `columns` is the samples' order."""
        factors = np.ones(len(columns)) if self.factors is None else self.factors[columns]
        parts, reranked = row_blocks(matrix, _BLOCK_VALUES), []

        def scaled(block: slice) -> Floats:
            part = matrix[block] / factors
            for row in np.flatnonzero(np.isnan(part.sum(axis=1))):
                part[row, np.isnan(part[row])] = np.nanmedian(part[row])
            if self.reranks:
                rng = seeded(recipe.seed, "low counts", block.start)
                reranked.append(rerank(part, factors, rng))
            return np.log2(np.add(part, 1, out=part), out=part) if self.logs else part

        runner = TaskRunner(recipe.compute.worker_count)
        matrix = rewrite(matrix, runner.map("Scaling", scaled, parts, (), holds_gil=False))
        if sum(reranked):
            message = (
                f"Reranked the low counts of {counted(sum(reranked), 'gene')} by their quantiles "
                "at each sample's depth, so that depth does not link them."
            )
            audit.note("low_counts", message)
        return matrix


def choose_scaling(
    view: View, sheet: pd.DataFrame | None, settings: Prepare, seed: int, audit: Audit
) -> tuple[View, Scaling]:
    """Recognise the values and estimate each sample's depth, before any gene is set aside.

    The view that comes back is the one to scale: it holds the counts, if they could be restored.
    """
    is_given = settings.size_factors not in ("auto", "none")
    given = _given_factors(view, sheet, settings.size_factors) if is_given else None
    found = recognise(view, settings, audit)
    view, kind, factors, method = found.view, found.kind, found.factors, "those that it had"
    if kind == "as-is":
        return view, Scaling()
    if given is not None:
        factors, method = given, "as given"
    elif factors is None and settings.size_factors == "auto" and _carries_depth(view, kind):
        factors, method = size_factors(view, seed, audit)
    message = f"The matrix holds {'counts' if kind == 'counts' else 'linear values'}. They were"
    if factors is not None:
        spread = f"{factors.min():.2g} to {factors.max():.2g}"
        message += f" divided by size factors ({method}; {spread}) and"
    audit.note("scale", f"{message} logged, as log2(x + 1).", scale=kind)
    reranks = kind == "counts" and settings.low_counts == "rerank" and factors is not None
    return view, Scaling(True, factors, reranks)


def _carries_depth(view: View, kind: str) -> bool:
    """Counts do; and linear values of many genes, if their totals are uneven."""
    if kind == "counts":
        return True
    low, high = np.quantile(view.sample_sums(present), [0.1, 0.9])
    return bool(view.shape[0] >= PANEL_GENES and high > _UNEVEN_TOTALS * low)


def _given_factors(view: View, sheet: pd.DataFrame | None, name: str) -> Floats:
    cells = sheet_column(sheet, name, "prepare.size_factors")[view.columns]
    decimal = decimal_mark(cells) or "point"
    factors = np.array([number(cell, decimal) for cell in cells], dtype=float)
    for cell in cells[~(np.isfinite(factors) & (factors > 0))][:1]:
        raise UserError(
            f"prepare.size_factors: {cell!r} in column {name} is not a positive number."
        )
    return np.asarray(factors / np.exp(np.log(np.sort(factors)).mean()))
