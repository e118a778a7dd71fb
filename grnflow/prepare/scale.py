"""What kind of values a matrix holds, and how they reach a log scale."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.numbers import decimal_mark, number
from grnflow.core.seeds import seeded
from grnflow.core.sheet import sheet_column
from grnflow.core.view import Transform, View, present
from grnflow.errors import UserError, counted
from grnflow.prepare.depth import PANEL_GENES, size_factors
from grnflow.prepare.low_counts import rerank
from grnflow.prepare.normalised import Restored, restore_counts
from grnflow.recipe.prepare import Prepare
from grnflow.stats.arrays import Floats, Indices, Mask, blocks

_BLOCK_VALUES = 250_000
_HIGHEST_LEVEL = 20
_LINEAR_FROM = 100
_WHOLE_SHARE = 0.3
_UNEVEN_TOTALS = 2


@dataclass(frozen=True)
class Scaling:
    """What to do to the values, as decided from the whole matrix."""

    logs: bool = False
    factors: Floats | None = None
    reranks: bool = False

    def apply(self, values: Floats, columns: Indices, seed: int, audit: Audit) -> None:
        """Normalise, fill and log genes x samples, in place. `columns` is the samples' order."""
        factors = np.ones(len(columns)) if self.factors is None else self.factors[columns]
        reranked = 0
        for block in blocks(len(values), _BLOCK_VALUES // len(columns)):
            part = values[block]
            part /= factors
            for row in np.flatnonzero(np.isnan(part.sum(axis=1))):
                part[row, np.isnan(part[row])] = np.nanmedian(part[row])
            if self.reranks:
                reranked += rerank(part, factors, seeded(seed, "low counts", block.start))
            if self.logs:
                np.log2(part + 1, out=part)
        if reranked:
            message = (
                f"Reranked the low counts of {counted(reranked, 'gene')} by their quantiles at "
                "each sample's depth, so that depth does not link them."
            )
            audit.note("low_counts", message)


def choose_scaling(
    view: View, sheet: pd.DataFrame | None, settings: Prepare, seed: int, audit: Audit
) -> tuple[View, Scaling]:
    """Recognise the values and estimate each sample's depth, before any gene is set aside.

    The view that comes back is the one to scale: it holds the counts, if they could be restored.
    """
    kind, factors, method = "", None, "those that it had"
    if restored := _restored(view, settings):
        view, kind, factors = restored.counts, "counts", restored.factors
        message = f"The values are {restored.form} of counts, whose zeros still follow depth. "
        audit.note("scale", message + "The counts were restored. To prevent it, set prepare.scale.")
    if (kind := kind or _kind(view, settings, audit)) == "as-is":
        audit.record("scale", "The values are used as they are.", scale=kind)
        return view, Scaling()
    if settings.size_factors not in ("auto", "none"):
        factors, method = _given_factors(view, sheet, settings.size_factors), "as given"
    elif factors is None and settings.size_factors == "auto" and _carries_depth(view, kind):
        factors, method = size_factors(view, seed, audit)
    message = f"The matrix holds {'counts' if kind == 'counts' else 'linear values'}. They were"
    if factors is not None:
        spread = f"{factors.min():.2g} to {factors.max():.2g}"
        message += f" divided by size factors ({method}; {spread}) and"
    audit.note("scale", f"{message} logged, as log2(x + 1).", scale=kind)
    reranks = kind == "counts" and settings.low_counts == "rerank" and factors is not None
    return view, Scaling(True, factors, reranks)


def _restored(view: View, settings: Prepare) -> Restored | None:
    is_open = settings.scale == "auto" and settings.size_factors != "none"
    if is_open and view.any(_is_fraction) and not view.any(lambda values: values < 0):
        return restore_counts(view)
    return None


def _is_fraction(values: Floats) -> Mask:
    return values - np.floor(values) > 0


def _kind(view: View, settings: Prepare, audit: Audit) -> str:
    has_factors = settings.size_factors not in ("auto", "none")
    is_open = settings.scale == "auto" and not has_factors
    if settings.scale != "as-is" and view.any(lambda values: values < 0):
        if is_open:
            return "as-is"
        raise UserError(
            "The matrix has negative values, which cannot be normalised and logged. Remove "
            "prepare.scale and prepare.size_factors."
        )
    if settings.scale != "auto":
        return settings.scale
    if not view.any(_is_fraction):
        return "counts" if has_factors else _kind_of_whole_numbers(view, audit)
    return _kind_of_fractions(view, audit) if is_open else "linear"


def _kind_of_whole_numbers(view: View, audit: Audit) -> str:
    """Counts, unless they are a few levels, or each gene's ranks."""
    samples = view.shape[1]
    if np.all(view.gene_sums(present) == samples * (samples + 1) / 2):
        return "as-is"
    if view.any(lambda values: values > _HIGHEST_LEVEL):
        return "counts"
    # Low counts trail off to the right, by more than a few values would by chance.
    least_skew = max(0.5, 3 * np.sqrt(6 / np.prod(view.shape)))
    if view.any(lambda values: values > 1) and np.median(_skewness(view, np.asarray)) > least_skew:
        return "counts"
    message = "The values are small whole numbers, and are used as they are. If they are counts, "
    audit.note("scale", message + "set prepare.scale: counts.")
    return "as-is"


def _kind_of_fractions(view: View, audit: Audit) -> str:
    """Estimated counts, linear values that a logarithm makes more symmetric, or neither."""

    def is_small(values: Floats) -> Mask:
        return (values > 0) & (values < _LINEAR_FROM)

    if not view.any(lambda values: values > _LINEAR_FROM):
        return "as-is"
    # Estimated counts are whole wherever reads map uniquely. Rounding makes only large values so.
    whole = view.count(lambda values: is_small(values) & (values == np.rint(values)))
    if whole > _WHOLE_SHARE * view.count(is_small):
        return "counts"
    if np.mean(np.abs(_skewness(view, np.log1p)) < np.abs(_skewness(view, np.asarray))) <= 0.5:
        return "as-is"
    if view.shape[0] >= PANEL_GENES:
        return "linear"
    message = "The values are skewed, but a panel may be of any assay, so they are used as they "
    audit.note("scale", message + "are. To take logarithms, set prepare.scale: linear.")
    return "as-is"


def _skewness(view: View, transform: Transform) -> Floats:
    def power(order: int, values: Floats) -> Floats:
        return np.asarray(transform(present(values)) ** order)

    sizes = view.shape[1] - view.gene_sums(np.isnan)
    mean, square, cube = (view.gene_sums(partial(power, order)) / sizes for order in (1, 2, 3))
    variance = np.maximum(square - mean**2, 1e-100)
    return np.asarray((cube - 3 * mean * variance - mean**3) / variance**1.5)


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
