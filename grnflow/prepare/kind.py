"""What kind of values a matrix holds: counts, linear values, or values to leave alone."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from grnflow.core.audit import Audit
from grnflow.core.pieces import Transform
from grnflow.core.view import View, present
from grnflow.errors import UserError
from grnflow.prepare.normalised import HIGHEST_LOG, Restored, restore_counts
from grnflow.recipe.prepare import Prepare
from grnflow.stats.arrays import Floats, Mask

_HIGHEST_LEVEL = 20
_LINEAR_FROM = 100
_WHOLE_SHARE = 0.3
_FEWEST_FOR_SHAPE = 20
_ODD_SHARE = 0.01
"""Up to this share of the values, and always one, may be unlike the bulk."""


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
    kind, reason = _declared(view, settings) or _apparent(_Bulk(view))
    if kind == "as-is":
        audit.note("scale", f"The values are used as they are, since {reason}.", scale=kind)
    return Recognised(view, kind)


def stray_test(view: View) -> tuple[Transform, str] | None:
    """A test for the few cells that cannot be on the scale of the rest, and what is wrong."""
    bulk = _Bulk(view)

    def is_far(values: Floats) -> Mask:
        return np.abs(values) > 3 * HIGHEST_LOG  # a gap that the tail of linear values would fill

    if (
        bulk.are_odd(is_far)
        and bulk.view.count(is_far) == bulk.view.count(lambda values: np.abs(values) > HIGHEST_LOG)
        and not bulk.are_low_counts
    ):
        return is_far, f"among values that stay below {HIGHEST_LOG}"
    if bulk.are_odd(_is_negative) and _unsigned(bulk)[0] != "as-is":
        return _is_negative, "among values that cannot be negative"
    return None


def _is_negative(values: Floats) -> Mask:
    return values < 0


def _restored(view: View, settings: Prepare) -> Restored | None:
    is_open = settings.scale == "auto" and settings.size_factors != "none"
    if is_open and view.any(_is_fraction) and not view.any(_is_negative):
        return restore_counts(view)
    return None


def _is_fraction(values: Floats) -> Mask:
    return values - np.floor(values) > 0


@dataclass
class _Bulk:
    """What holds for all but a few of the values."""

    view: View

    def are_odd(self, test: Transform) -> bool:
        """Whether some values pass a test, and are either few or all one code, such as -999."""
        if (count := self.view.count(test)) <= self.few or count > self.positives / 4:
            return 0 < count <= self.few
        total = self.view.gene_sums(lambda values: np.where(test(values), values, 0)).sum()
        squares = self.view.gene_sums(lambda values: np.where(test(values), values**2, 0)).sum()
        return bool(np.isclose(total**2, count * squares, rtol=1e-9))

    def passes(self, level: float) -> bool:
        """Whether more than one value does."""
        return self.view.count(lambda values: values > level) > 1

    @cached_property
    def positives(self) -> int:
        return self.view.count(lambda values: values > 0)

    @cached_property
    def few(self) -> float:
        return max(1, _ODD_SHARE * self.positives)

    @cached_property
    def are_whole(self) -> bool:
        return self.view.count(_is_fraction) <= self.few

    @cached_property
    def are_low_counts(self) -> bool:
        """Low counts trail off to the right, by more than a few values would by chance."""
        if not (self.are_whole and self.passes(1)):
            return False
        least_skew = max(0.5, 3 * np.sqrt(6 / np.prod(self.view.shape)))
        return bool(np.median(self.shapes(np.asarray)[1]) > least_skew)

    @cached_property
    def have_long_tail(self) -> bool:
        """Whether a few strong genes hold most of the sum, as before a logarithm."""
        mean = self.view.gene_sums(present).sum() / max(1, self.positives)
        return self.view.count(lambda values: values > max(0, mean)) < 0.3 * self.positives

    def shapes(self, transform: Transform) -> tuple[Floats, Floats]:
        """Each gene's coefficient of variation and skewness. A negative value counts as 0."""

        def power(order: int, values: Floats) -> Floats:
            return np.asarray(transform(np.fmax(values, 0)) ** order)

        sizes = np.maximum(1, self.view.shape[1] - self.view.gene_sums(np.isnan))
        mean, square, cube = (self.view.gene_sums(partial(power, n)) / sizes for n in (1, 2, 3))
        variance = np.maximum(square - mean**2, 1e-100)
        skewness = (cube - 3 * mean * variance - mean**3) / variance**1.5
        return np.sqrt(variance) / np.maximum(mean, 1e-50), skewness


def _declared(view: View, settings: Prepare) -> tuple[str, str] | None:
    """The kind that the recipe states, or implies by size factors, unless the values deny it."""
    kind, key = settings.scale, f"prepare.scale is {settings.scale}"
    if kind == "as-is":
        return kind, "prepare.scale says so"
    bulk = _Bulk(view)
    if kind == "auto":
        if settings.size_factors in ("auto", "none"):
            return None
        kind, key = "counts" if bulk.are_whole else "linear", "prepare.size_factors is set"
    if view.any(_is_negative):
        raise UserError(
            f"{key}, but the matrix has negative values, which cannot be normalised and logged. "
            "Remove that key."
        )
    if not (bulk.passes(HIGHEST_LOG) or _are_mostly_whole(bulk)):
        # Small linear values, such as ratios, lie near 1 or have a long tail.
        are_logs = not bulk.have_long_tail and 2 * bulk.view.count(lambda v: v > 2) > bulk.positives
        if are_logs or kind == "counts":
            raise UserError(
                f"{key}, but the values are fractions below {HIGHEST_LOG}, so they seem to be "
                "logged already. Remove that key, or give the values before the logarithm."
            )
    return kind, ""


def _apparent(bulk: _Bulk) -> tuple[str, str]:
    """The kind and, if the values are to be left alone, why."""
    if not bulk.view.any(_is_negative):
        return _unsigned(bulk)
    if bulk.view.count(lambda values: values > _LINEAR_FROM) > bulk.few:
        return "as-is", "some are negative, though they are too large to be logarithms: check them"
    return "as-is", "some are negative, as logarithms and ratios of them are"


def _unsigned(bulk: _Bulk) -> tuple[str, str]:
    view = bulk.view
    if bulk.are_whole:
        samples = view.shape[1]
        if np.all(view.gene_sums(present) == samples * (samples + 1) / 2):
            return "as-is", "they are ranks"
        if bulk.passes(_HIGHEST_LEVEL) or bulk.are_low_counts:
            return "counts", ""
        return "as-is", "they are a few levels. If they are counts, set prepare.scale: counts"
    remedy = "To take logarithms, set prepare.scale: linear"
    if not (bulk.passes(_LINEAR_FROM) or (bulk.passes(HIGHEST_LOG) and bulk.have_long_tail)):
        return "as-is", "they are small fractions, as logarithms are"
    if _are_mostly_whole(bulk):
        return "counts", ""
    if _gain_by_logs(bulk):
        return "linear", ""
    return "as-is", f"a logarithm would only skew them. {remedy}"


def _are_mostly_whole(bulk: _Bulk) -> bool:
    """Estimated counts are whole where reads map uniquely. Rounding makes only large values so."""

    def is_small(values: Floats) -> Mask:
        return (values > 0) & (values < _LINEAR_FROM)

    whole = bulk.view.count(lambda values: is_small(values) & (values == np.rint(values)))
    return bulk.are_whole or whole > _WHOLE_SHARE * bulk.view.count(is_small)


def _gain_by_logs(bulk: _Bulk) -> bool:
    """Whether the values are parts per million, or a logarithm suits most genes.

    It suits a gene that it makes more symmetric. Where genes differ by orders of magnitude, it also
    suits one with too little variation, or too few values, to have a telling shape.
    """
    if abs(np.median(bulk.view.sample_sums(present)) / 1e6 - 1) < 0.01:
        return True
    variation, skewness = bulk.shapes(np.asarray)
    suits = np.abs(bulk.shapes(np.log1p)[1]) < np.abs(skewness)
    is_shapeless = (variation < 1 / 3) | (bulk.view.shape[1] < _FEWEST_FOR_SHAPE)
    return bool(np.mean(suits | (is_shapeless & bulk.have_long_tail)) > 0.5)
