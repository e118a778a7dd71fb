"""The numeric columns whose values, beside the others', show that they are no samples."""

from collections import Counter
from itertools import compress, takewhile

import numpy as np
import pandas as pd

from grnflow.inputs.quoting import shape
from grnflow.inputs.readers.headings import extensions, stem, without_doubt
from grnflow.stats.arrays import Floats, Mask, evenly

_JUDGED_ROWS = 300
_JUDGED_COLUMNS = 200
_FEWEST_ROWS = 20
_AGREEMENT = 0.5
"""The rank correlation with the mean sample, above which samples share a profile."""


def whole_margins(values: Floats) -> Mask:
    """Beside a block of fractions, a few columns of whole numbers describe the rows."""
    some = values[evenly(len(values), _JUDGED_ROWS)]
    is_whole, is_present = some == np.floor(some), ~np.isnan(some)
    margins = _at_margins(
        (is_whole == is_present).all(axis=0) & (is_whole.sum(axis=0) > 3) & ~(some == 0).any(axis=0)
    )
    are_fractions = 4 * is_whole[:, ~margins].sum() < is_present[:, ~margins].sum()
    return margins & (are_fractions and 2 * margins.sum() < len(margins))


def foreign_columns(values: Floats, headings: list[str], unread: Floats) -> Mask:
    """With genes in rows, the columns that neither rank the genes nor spread as the samples do.

    `unread` is each column's share of cells that are no numbers. Since a sample can be odd too, a
    column must also have such cells or a doubtful heading, or lie at the edge under an odd one.
    """
    doubts = [without_doubt(name) for name in headings]
    longer = extensions(headings)
    is_suspect = (unread > 0.05) | [
        doubt is not None or name in longer for name, doubt in zip(headings, doubts, strict=True)
    ]
    if is_suspect.sum() > len(headings) - 3:
        is_suspect[:] = False
    some = values[evenly(len(values), _JUDGED_ROWS)].astype(float)
    shapes = Counter(map(shape, compress(headings, ~np.isnan(some).all(axis=0))))
    is_odd = _at_margins(is_suspect | [shapes[shape(name)] <= 2 for name in headings])
    if len(headings) < 4 or not (is_suspect | is_odd).any():
        return np.zeros(len(headings), dtype=bool)

    plain = np.flatnonzero(~is_suspect)
    bulk = _Samples(some[:, plain[evenly(len(plain), _JUDGED_COLUMNS)]])
    samples = {stem(headings[at]): at for at in plain} if any(doubts) else {}
    is_foreign = np.zeros(len(headings), dtype=bool)
    # Cells' barcodes all have odd shapes.
    is_odd[_JUDGED_COLUMNS // 2 : -_JUDGED_COLUMNS // 2] = False
    for at in np.flatnonzero(is_suspect | is_odd):
        is_foreign[at] = unread[at] > 0.5 or bulk.excludes(some[:, at], is_suspect[at])
        # An error follows its sample, at another size.
        if (own := samples.get(doubts[at] or "")) is not None:
            size, other = (np.nansum(np.abs(some[:, one])) for one in (at, own))
            is_foreign[at] |= not 0.7 * other < size < 1.4 * other
    return is_foreign & is_suspect | _at_margins(is_foreign)


def _at_margins(columns: Mask) -> Mask:
    """Those of the columns that run without a break from either edge."""
    left, right = (len(list(takewhile(bool, side))) for side in (columns, columns[::-1]))
    places = np.arange(len(columns))
    return (places < left) | (places >= len(columns) - right)


class _Samples:
    """What most columns have in common: a distribution and, often, a profile over the genes."""

    def __init__(self, values: Floats) -> None:
        ranks = pd.DataFrame(values).rank(pct=True).fillna(0.5).to_numpy()
        self.profile = np.median(ranks, axis=1)
        # Each half is set against the other, since a column always agrees with its own median.
        halves = [np.median(ranks[:, start::2], axis=1) for start in (0, 1)]
        agreements = [_correlation(one, halves[1 - at % 2]) for at, one in enumerate(ranks.T)]
        self.agreement = np.median(agreements) if len(values) >= _FEWEST_ROWS else 0
        self.pooled = np.sort(values[~np.isnan(values)])
        self.form = Counter(map(_form, values.T)).most_common(1)[0][0]

    def excludes(self, column: Floats, is_suspect: bool) -> bool:
        present = np.sort(column[~np.isnan(column)])
        if not len(present) or not len(self.pooled):
            return bool(len(self.pooled))
        is_suspect |= _form(column) != self.form
        has_profile = self.agreement > _AGREEMENT
        if 2 * np.sum(present == 0) > len(present) or not (has_profile or is_suspect):
            return False  # a shallow library is mostly zeros
        agreement = _correlation(pd.Series(column).rank(pct=True).fillna(0.5), self.profile)
        if has_profile and agreement > self.agreement / (2 if is_suspect else 4):
            return False
        # Kolmogorov's distance, against a bar that a few rows cannot pass by chance.
        distance = max(
            np.abs(
                self.pooled.searchsorted(present, side) / len(self.pooled)
                - present.searchsorted(present, side) / len(present)
            ).max()
            for side in ("left", "right")
        )
        return bool(distance > 0.2 + 2 / np.sqrt(len(present)))


def _form(column: Floats) -> tuple[bool, ...]:
    """Whether some values are negative, some fractions, and some above 1."""
    return tuple(bool(test.any()) for test in (column < 0, column > np.floor(column), column > 1))


def _correlation(first: Floats, second: Floats) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / max(np.sqrt((first @ first) * (second @ second)), 1e-100))
