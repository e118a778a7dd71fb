"""What kind of values a matrix holds: counts, linear values, or values to leave alone."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from grnflow.core.audit import Audit
from grnflow.core.view import Transform, View, present
from grnflow.errors import UserError
from grnflow.prepare.depth import PANEL_GENES
from grnflow.prepare.normalised import Restored, restore_counts
from grnflow.recipe.prepare import Prepare
from grnflow.stats.arrays import Floats, Mask

_HIGHEST_LEVEL = 20
_LINEAR_FROM = 100
_WHOLE_SHARE = 0.3


@dataclass(frozen=True)
class Recognised:
    view: View
    """The values to scale: the counts, if they could be restored."""
    kind: str
    """`counts`, `linear` or `as-is`."""
    factors: Floats | None = None
    """The size factors that restored counts had been divided by, if they are worth keeping."""


def recognise(view: View, settings: Prepare, audit: Audit) -> Recognised:
    """The kind of the values, as the recipe declares it or as they show it."""
    if restored := _restored(view, settings):
        message = f"The values are {restored.form} of counts, whose zeros still follow depth. "
        audit.note("scale", message + "The counts were restored. To prevent it, set prepare.scale.")
        return Recognised(restored.counts, "counts", restored.factors)
    if (kind := _kind(view, settings, audit)) == "as-is":
        audit.record("scale", "The values are used as they are.", scale=kind)
    return Recognised(view, kind)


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
